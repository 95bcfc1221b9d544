"""`tagtalk chat`"""

from typing import TYPE_CHECKING

from tagtalk.cli import flags

if TYPE_CHECKING:
    from tagtalk.domain.imports import ImportOptions


@flags.reads_files
def chat(
    options: "ImportOptions",
    data: flags.Data = None,
    source: flags.Source = None,
    model: flags.Model = None,
) -> None:
    """Talk in the terminal."""
    from tagtalk.cli.dialogue import Dialogue
    from tagtalk.cli.opening import opened

    with opened(data, source, options) as workspace:
        Dialogue(workspace, model).run()
