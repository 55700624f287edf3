"""Write records as a file of JSON lines."""

import json


def write_lines(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path
