"""Run the `rendezvous` command in this process."""

import json
from contextlib import redirect_stderr, redirect_stdout
from io import StringIO
from typing import NamedTuple

import pytest

from rendezvous.cli import main


class Result(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


def run(*arguments):
    with (
        redirect_stdout(StringIO()) as out,
        redirect_stderr(StringIO()) as err,
        pytest.raises(SystemExit) as stop,
    ):
        main([str(argument) for argument in arguments])
    return Result(stop.value.code, out.getvalue(), err.getvalue())


def refusal(*arguments):
    """The one line with which the command refuses these arguments."""
    status, out, err = run(*arguments)
    assert (status, out, len(err.splitlines())) == (2, "", 1), out + err
    return err
