"""`rendezvous study serve`."""

from __future__ import annotations

from contextlib import suppress

from rendezvous.cli.options import AllowHostOption, HostOption, PortOption, open_locator
from rendezvous.cli.study.options import MovedMapOption, StudyArgument, open_study, warn_of_few_examples
from rendezvous.cli.terminal import note
from rendezvous.extras import needs_extra


def serve(
    path: StudyArgument,
    map_path: MovedMapOption = None,
    host: HostOption = "127.0.0.1",
    port: PortOption = 8000,
    allowed_hosts: AllowHostOption = None,
) -> None:
    """Serve the pages for participants and the reviewer."""
    with needs_extra("server"):
        from rendezvous.research.study.routes.app import create_app
        from rendezvous.server import listen
    from rendezvous.research.study.studymap import locator_for

    with open_study(path) as study, listen.bind(host, port) as listener:
        application = create_app(study, locator_for(study, map_path, open_locator))
        warn_of_few_examples(study)
        note(f"Serving {path} at {listen.url_of(listener)} until Ctrl+C")
        with suppress(KeyboardInterrupt):
            listen.run(application, listener, allowed_hosts=allowed_hosts or ())
