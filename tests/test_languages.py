"""Other languages: from a text to its gloss, and from there to a spot. The sentences are model-written."""

import random

import pytest
from anyascii import anyascii
from towns import draw_town

from rendezvous import Locator
from rendezvous.geo import distance_m
from rendezvous.text.gloss.detection import ranks
from rendezvous.text.language import load_language
from rendezvous.text.language_codes import language_codes
from rendezvous.text.parse import parse

ENGLISH = load_language()
GLOSSES = {
    "es": [
        ("200 metros al norte de la iglesia", "200 meter to the north of the church"),
        ("a doscientos cincuenta metros del parque", "250 meter of the park"),
        ("en la esquina noreste de la calle Olmo", "in the northeast corner of olmo street"),
        ("la calle 42 oeste con la 5ª avenida", "west 42 street with the 5 avenue"),
        ("el restaurante italiano más cercano", "the nearest italian restaurant"),
        ("al este de este banco", "to the east of this bank"),
        ("junto a la iglesai", "next to the church"),
        ("mil quinientos metros al nor oeste", "1500 meter to the northwest"),
        ("de la iglesia, 300 norte y 25 este", "from the church 300 meter north and 25 meter east"),
        ("en la segunda a mano izquierda", "the 2 left"),
        ("en la c/ Olmo e/ Roble y Pino", "on olmo street between roble and pino"),
    ],
    "fr": [
        ("à deux pâtés de maisons à l'est de l'église", "2 block to the east of the church"),
        ("le café est au coin nord-est", "the cafe is on the northeast corner"),
        ("prenez la 2e rue à gauche", "take the 2 street on the left"),
        ("tout droit puis 2e à droite", "straight then 2 right"),
        ("près de la banque Harlow", "near the harlow bank"),
    ],
    "de": [
        ("auf der Nordseite der Kirche", "on the north side of the church"),
        ("zweihundertdreiundvierzig Meter suedlich vom Bahnhof", "243 meter south of the station"),
        ("Hauptstraße Ecke Lindenweg", "haupt street corner linden way"),
        ("200 m nördl. der Kirche", "200 m north of the church"),
        ("das Café, das nördlich der Kirche liegt", "the cafe which is north of the church"),
        ("im Süden ist ein Park", "to the south is a park"),
        ("an der Lindenstraße an einer Blockecke", "on linden street at a <word> corner"),
        ("geh auf der Lindenstraße nach Norden", "go north on linden street"),
        ("von dir aus gesehen nördlich", "north of you"),
        ("geh am Park vorbei, bis du die Kirche siehst", "go past the park until you see the church"),
        ("neben der Dorfkirche", "next to the <word> church"),
        ("nimm die 2. Straße links", "take the 2 street left"),
    ],
    "it": [
        ("a nord della chiesa", "north of the church"),
        ("all'angolo tra via Roma e via del Mercato", "on the corner of roma street and mercato street"),
        ("la farmacia è accanto alla banca", "the pharmacy is next to the bank"),
        ("vai al parco e aspetta al cinema", "go to the park and wait at the cinema"),
    ],
    "pt": [
        ("a duas quadras a leste do ponto de ônibus", "2 block to the east of the bus stop"),
        ("dois quarteirões a este da paragem de autocarro", "2 block to the east of the bus stop"),
        ("cento e cinquenta metros ao sul deste banco", "150 meter to the south of this bank"),
        ("a farmácia é em frente à padaria", "the pharmacy is across from the bakery"),
        ("a farmacia esta ao lado do cafe", "the pharmacy is next to the cafe"),
        ("estou no parque da Rua da Prata, nº 80", "i am in the park of prata street number 80"),
        ("vire na segunda à direita", "take the 2 right"),
        ("1,5 km ao sul da igreja", "1.5 kilometer to the south of the church"),
    ],
}


@pytest.mark.parametrize(
    ("code", "text", "expected"), [(code, *row) for code, rows in GLOSSES.items() for row in rows]
)
def test_a_text_is_glossed(code, text, expected):
    phrasing = parse(text, ENGLISH).phrasing
    assert (phrasing.code, " ".join(token.key for token in phrasing.tokens)) == (code, expected)


@pytest.mark.parametrize(
    "text",
    [
        "E 14 ST, 2 AV",
        "6th ave, 16th st, ne",
        "115 avenue c",
        "W ELM ST, LA PALOMA PL",
        "Cafe du Monde",
        "the cafe opposite poste des orangers",
        "meet me at La Prima on Via del Corso",
        "I'm by the Banco de Comercio",
        "outside palais de justice",
        "deliver 40 w 14th st attn maria de la cruz",
    ],
)
def test_names_and_shorthand_do_not_make_a_text_foreign(text):
    phrasing = parse(text, ENGLISH).phrasing
    assert (phrasing.code, phrasing.is_unknown) == ("en", False)


# From the top: Elm, Oak, Pine and Calle 15. From the left: Adams, Baker, Via Roma and Carrera 12.
TOWN = """
+-----------+-----------+-----------+
|           |     n     |           |
|           |           |           |
| 1         |           |        m  |
+-----------+-----------+-----------+
|           |           |           |
|  a        |     K     |        l  |
|           |           |           |
+-----------+-----------+-----------+
|           |           | 2         |
| e         |           |           |
|           |     s     |           |
+-----------+-----------+-----------+
"""
PLACES = {
    "n": {"amenity": "pharmacy"},
    "s": {"amenity": "pharmacy"},
    "K": {"amenity": "place_of_worship", "religion": "christian", "name": "San Quillo"},
    "a": {"amenity": "restaurant", "name": "Al"},
    "m": {"amenity": "marketplace", "name": "Alter Hafen"},
    "e": {"amenity": "bench"},
    "l": {"amenity": "bar", "name": "Las Dos Puertas"},
    "1": {"building": "yes", "addr:housenumber": "104", "addr:street": "Oak Street"},
    "2": {"building": "yes", "addr:housenumber": "7", "addr:street": "Via Roma"},
}
CASES = {
    "north of": (
        (1, 18),
        "la farmacia al norte de la iglesia",
        "la pharmacie au nord de l'église",
        "die Apotheke nördlich der Kirche",
        "la farmacia a nord della chiesa",
        "a farmácia ao norte da igreja",
    ),
    "south of": (
        (11, 18),
        "la farmacia al sur de la iglesia",
        "la pharmacie au sud de l'église",
        "die Apotheke südlich der Kirche",
        "la farmacia a sud della chiesa",
        "a farmácia a sul da igreja",
    ),
    "an offset": (
        (6, 28),
        "ciento cincuenta metros al este de San Quillo",
        "à cent cinquante mètres à l'est de San Quillo",
        "hundertfünfzig Meter östlich von San Quillo",
        "centocinquanta metri a est di San Quillo",
        "a cento e cinquenta metros a leste de San Quillo",
    ),
    "a corner": (
        (4, 12),
        "en la calle Oak esquina con la avenida Baker",
        "à l'angle de la rue Oak et de l'avenue Baker",
        "an der Ecke Oak Street und Baker Avenue",
        "all'angolo tra via Oak e viale Baker",
        "na esquina da rua Oak com a avenida Baker",
    ),
    "a stretch": (
        (8, 6),
        "en la calle Pine, entre Adams y Baker",
        "rue Pine, entre Adams et Baker",
        "in der Pinestraße zwischen Adams und Baker",
        "in via Pine tra Adams e Baker",
        "fica na rua Pine, entre a Adams e a Baker",
    ),
    "an address": (
        (3, 2),
        "estoy en la calle Oak número 104",
        "je suis au 104, rue Oak",
        "ich bin in der Oakstraße 104",
        "sono in via Oak, 104",
        "estou na rua Oak, número 104",
    ),
    "a denial": (
        (11, 18),
        "una farmacia, no en la calle Elm",
        "une pharmacie, pas dans la rue Elm",
        "eine Apotheke, nicht in der Elm Street",
        "una farmacia, non in via Elm",
        "uma farmácia, não na rua Elm",
    ),
    "a call": (
        (4, 12),
        "Operador: ¿Dónde está? Llamante: Estoy en Oak con Adams, digo, Baker. Hay un herido.",
        "Opérateur : Où êtes-vous ? Appelant : Je suis à Oak et Adams, je veux dire Baker. Il y a un blessé.",
        "Leitstelle: Wo sind Sie? Anrufer: Ich bin an der Ecke Oak und Adams, ich meine Baker. Er blutet.",
        "Operatore: Dove si trova? Chiamante: Sono a Oak e Adams, anzi Baker. C'è un ferito.",
        "Atendente: Onde você está? Solicitante: Estou na Oak com a Adams, quer dizer, Baker. Há um ferido.",
    ),
    "a question": (
        (11, 18),
        "Estoy en una farmacia. ¿Está en la calle Elm? No.",
        "Je suis dans une pharmacie. C'est dans la rue Elm ? Non.",
        "Ich bin in einer Apotheke. Ist das in der Elm Street? Nein.",
        "Sono in una farmacia. È in via Elm? No.",
        "Estou numa farmácia. Fica na rua Elm? Não.",
    ),
}
JUMBLE = "Oak Roma 12 5ª 3. , . ? - # l' Calle Straße rue via N O"
ROUTES = [
    "Sigue recto, gira a la izquierda en el segundo cruce y detente en la siguiente esquina.",
    "Allez tout droit, tournez à gauche au deuxième carrefour et arrêtez-vous au prochain coin.",
    "Geh geradeaus, bieg an der zweiten Kreuzung links ab und bleib an der nächsten Ecke stehen.",
    "Vai dritto, gira a sinistra al secondo incrocio e fermati al prossimo angolo.",
    "Siga em frente, vire à esquerda no segundo cruzamento e pare na próxima esquina.",
    "Siga derecho, tome la segunda a la izquierda y pare en la siguiente esquina.",
    "Vai dritto, prendi la seconda a sinistra e fermati al prossimo angolo.",
    "Go straight, take the second on the left and stop at the next corner.",
    "Vá em frente, vire na segunda à esquerda e pare na próxima esquina.",
]


@pytest.fixture(scope="module")
def town(folder):
    rows = ["Elm Street", "Oak Street", "Pine Street", "Calle 15"]
    columns = ["Adams Avenue", "Baker Avenue", {"name": "Via Roma", "alt_name": "Carrera 13"}, "Carrera 12"]
    return draw_town(folder / "town.osm", TOWN, PLACES, rows=rows, columns=columns)


@pytest.fixture(scope="module")
def locator(town):
    return Locator.from_file(town.path)


def error_m(answer, goal):
    return distance_m((answer.lat, answer.lon), goal)


@pytest.mark.parametrize(
    ("cell", "code", "text"),
    [(cell, *pair) for cell, *texts in CASES.values() for pair in zip(GLOSSES, texts, strict=True)],
)
def test_each_kind_of_text_is_located(town, locator, cell, code, text):
    for typed in (text, anyascii(text)):
        answer = locator.locate(typed, town.point(6, 24))
        assert answer.language == code
        assert answer.lat is not None and error_m(answer, town.point(*cell)) < 40


@pytest.mark.parametrize("text", ROUTES)
def test_a_route_is_followed(town, locator, text):
    answer = locator.locate(text, town.point(12, 3), heading_deg=90)
    assert answer.route and error_m(answer, town.point(8, 24)) < 25


@pytest.mark.parametrize(
    ("text", "cell"),
    [
        ("Calle 15 con Carrera 12", (12, 36)),
        ("Cra. 12 con Cl. 15", (12, 36)),
        ("calle quince con carrera doce", (12, 36)),
        ("ESTOY EN LA CALLE 15 NO. 12-60", (12, 32)),
        ("Via Roma 7", (9, 26)),
        ("Caller: At Via Roma 91. Dispatcher: 91? Caller: No, 7.", (9, 26)),
        ("Llamante: En la calle Oak 140. Operador: ¿Oak 140? Llamante: No, 104.", (3, 2)),
        ("estoy en Via Roma 91, no perdón, 7", (9, 26)),
        ("Anrufer: In der Oakstraße 140. Leitstelle: 140? Anrufer: Nein, 104.", (3, 2)),
        ("ich wohne in der Oak 104", (3, 2)),
        ("ich bin bei San Quillo, verletzt bin ich nicht", (6, 18)),
        ("estoy en San Quillo, no sé si respira o no", (6, 18)),
        ("nos vemos en las dos puertas", (6, 33)),
        ("de la iglesia, 90 metros al sur y 120 al oeste", (9, 10)),
        ("120 metros al oeste de la iglesia", (6, 10)),
        ("60 m north and 120 west of the old church", (4, 10)),
        ("wir sind beim Alten Hafen", (3, 33)),
        ("au 104 de la rue Oak", (3, 2)),
        ("sono in via roma sette", (9, 26)),
        ("à cent mètres à l'ouest de San Quillo", (6, 11)),
        ("calle oak con avenida baker", (4, 12)),
        ("the house at Calle 15 # 12-60", (12, 32)),
        ("Cl. 15, 12-13", (12, 35)),
        ("meet me at the farmacia south of the church", (11, 18)),
        ("la farmacia south of San Quillo", (11, 18)),
        ("el banco de la avenida Adams", (10, 2)),
    ],
)
def test_local_names_and_mixed_text(town, locator, text, cell):
    assert error_m(locator.locate(text, town.point(6, 24)), town.point(*cell)) < 25


def test_a_small_word_is_no_name(locator):
    answer = locator.locate("vamos al parque")
    assert answer.status == "not_found" and not any(item.matched for item in answer.evidence)


def test_evidence_quotes_what_was_typed(locator):
    text = "la farmacia de la calle Elm"
    assert {text[slice(*item.span)] for item in locator.locate(text).evidence} == {"farmacia", "calle Elm"}


@pytest.mark.parametrize(
    "text",
    [
        "No estoy en San Quillo",
        "Je ne suis pas à San Quillo",
        "Ich bin nicht bei San Quillo",
        "Non sono a San Quillo",
        "Não estou em San Quillo",
        "ya no estoy en San Quillo",
        "en San Quillo no",
        "estaba en San Quillo pero ya me fui",
        "chui plus à San Quillo",
        "bei San Quillo bin ich nicht",
        "bin schon weg von San Quillo",
        "Nicht San Quillo",
        "nn sono a San Quillo",
        "me ne sono andata da San Quillo",
        "non all'Alter Hafen",
        "all'Alter Hafen no",
        "ni en San Quillo ni en Alter Hafen",
        "weder bei San Quillo noch am Alter Hafen",
        "num tô no San Quillo",
        "estava no San Quillo mas já saí",
    ],
)
def test_a_place_that_is_denied_is_not_the_answer(locator, text):
    answer = locator.locate(text)
    assert (answer.status, answer.reason) == ("not_found", "denied")


@pytest.mark.parametrize(
    "text",
    [
        "200 meter ten noorden van San Quillo",
        "dwieście metrów na północ od San Quillo",
        "аптека к югу от San Quillo",
        "mita mia mbili kaskazini mwa San Quillo",
        "200 meter norr om Via Roma 7",
        "mbali na San Quillo",
        "ei San Quillo",
        "inte Via Roma 7",
        "не Via Roma 7",
        "San Quillo değil",
        "dydw i ddim yn San Quillo",
        "San Quillo 以北200米",
    ],
)
def test_another_language_has_its_names_matched_and_is_not_located(locator, text):
    answer = locator.locate(text)
    assert (answer.status, answer.reason) == ("ambiguous", "unknown_language")
    assert any(item.matched for item in answer.evidence)


def test_a_name_alone_is_in_no_language(locator):
    assert locator.locate("las dos puertas").language == "en"


@pytest.mark.parametrize("code", language_codes()[1:])
def test_any_jumble_of_a_languages_words_gives_spans_within_the_text(locator, code):
    rng = random.Random(code)
    words = [
        *list(ranks(code))[:400],
        *JUMBLE.split() * 12,
    ]
    for _ in range(150):
        text = " ".join(rng.choices(words, k=rng.randint(1, 14)))
        for item in locator.locate(text, language=code).evidence:
            assert item.phrase and text[slice(*item.span)] == item.phrase
