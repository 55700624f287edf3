"""The `rendezvous` program, and `python -m rendezvous`. It takes charge of Ctrl-C before any slow import."""

import os
import signal
import time
from typing import NoReturn

INTERRUPTED = 130
# A Ctrl-C this soon after the first is impatience, and would only spoil the cleaning up.
_CLEANING_UP_S = 3


def main() -> NoReturn:
    if signal.getsignal(signal.SIGINT) is signal.SIG_IGN:
        _run()
    signal.signal(signal.SIGINT, _interrupt)
    try:
        _run()
    except KeyboardInterrupt:
        raise SystemExit(INTERRUPTED) from None
    except Exception:
        # An extension module reports an interrupted import as its own failure.
        if signal.getsignal(signal.SIGINT) is _interrupt:
            raise
        raise SystemExit(INTERRUPTED) from None
    finally:
        _quit_after(_CLEANING_UP_S)


def _run() -> NoReturn:
    from rendezvous.cli import main as run_command

    run_command()


def _interrupt(*_: object) -> None:
    _quit_after(_CLEANING_UP_S)
    raise KeyboardInterrupt


def _quit_after(seconds: float) -> None:
    """From now on, Ctrl-C raises nothing. After the delay, it ends the process at once."""
    deadline = time.monotonic() + seconds
    signal.signal(signal.SIGINT, lambda *_: os._exit(INTERRUPTED) if time.monotonic() > deadline else None)


if __name__ == "__main__":
    main()
