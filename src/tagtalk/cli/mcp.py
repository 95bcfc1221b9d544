"""`tagtalk mcp`"""

from typing import TYPE_CHECKING

from tagtalk.cli import flags

if TYPE_CHECKING:
    from tagtalk.domain.imports import ImportOptions


@flags.reads_files
def mcp(
    options: "ImportOptions",
    data: flags.Data = None,
    source: flags.Source = None,
    model: flags.Model = None,
) -> None:
    """Serve the data to an MCP client, such as Claude Desktop, on standard input and output."""
    from tagtalk import mcp_server
    from tagtalk.cli.opening import opened

    with opened(data, source, options) as workspace:
        mcp_server.serve(workspace.chat(model))
