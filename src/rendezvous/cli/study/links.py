"""The commands that make, replace and stop the links to a study."""

from __future__ import annotations

from typing import Annotated

import typer

from rendezvous.cli.study.options import (
    LOCAL_URL,
    StudyArgument,
    UrlOption,
    base_url,
    open_study,
    warn_of_few_examples,
)
from rendezvous.cli.terminal import note, say

MOST_INVITED = 10_000

PseudonymArgument = Annotated[str, typer.Argument(metavar="PSEUDONYM", help="Such as P-K7QM.")]


def invite(
    path: StudyArgument,
    count: Annotated[int, typer.Option(min=1, max=MOST_INVITED, metavar="N", help="How many people.")] = 1,
    follow_only: Annotated[bool, typer.Option("--follow-only", help="They will never write.")] = False,
    url: UrlOption = LOCAL_URL,
) -> None:
    """Print a pseudonym and a private link for each new participant."""
    from rendezvous.research.study import people
    from rendezvous.research.study.records import StudyRole

    base, role = base_url(url), StudyRole.FOLLOWER if follow_only else StudyRole.WRITER
    with open_study(path) as study:
        with study.writing() as ledger:
            invited = [people.invite(ledger, role) for _ in range(count)]
        warn_of_few_examples(study)
    for participant, token in invited:
        say(f"{participant.pseudonym} {base}#{token}")


def relink(path: StudyArgument, pseudonym: PseudonymArgument, url: UrlOption = LOCAL_URL) -> None:
    """Replace a participant's link, which was lost or passed on. Their work is kept."""
    from rendezvous.research.study import people

    base = base_url(url)
    with open_study(path) as study, study.writing() as ledger:
        participant = people.invited(ledger, pseudonym)
        token = people.new_token(ledger, participant)
    say(f"{participant.pseudonym} {base}#{token}")


def revoke(
    path: StudyArgument,
    pseudonym: PseudonymArgument,
    discard: Annotated[
        bool, typer.Option("--discard", help="Also discard their descriptions and their pins.")
    ] = False,
) -> None:
    """Stop a participant's link."""
    from rendezvous.research.study import people

    with open_study(path) as study, study.writing() as ledger:
        participant = people.invited(ledger, pseudonym)
        people.revoke(ledger, participant, discard=discard)
    note(f"Stopped the link of {participant.pseudonym}, whose work is {'discarded' if discard else 'kept'}.")


def secret(path: StudyArgument, url: UrlOption = LOCAL_URL) -> None:
    """Replace the study's secret, and print the reviewer's new link."""
    from rendezvous.research.study import people

    base = base_url(url)
    with open_study(path) as study, study.writing() as ledger:
        token = people.new_token(ledger, ledger.participants.organiser)
    say(f"{base}review#{token}")
