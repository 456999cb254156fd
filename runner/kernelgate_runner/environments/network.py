"""Telling from a failed step's output that it could not reach a server."""

import re

_UNREACHED = re.compile(
    r"""
    Network\ is\ unreachable | Connection\ (?:refused|reset|timed\ out) | Read\ timed\ out
    | failure\ in\ name\ resolution | Name\ or\ service\ not\ known | (?:Could\ not|Couldn't)\ resolve
    | Temporary\ failure\ resolving | Failed\ to\ (?:connect|establish\ a\ new\ connection) | dns\ error
    | Couldn't\ connect\ to\ server | ConnectError | All\ attempts\ to\ connect | CONNECTION\ FAILED
    | EAI_AGAIN | ECONNREFUSED | (?:HTTP\ error|returned\ error:|too\ many|server\ error)\ \(?(?:5\d\d|429)
    """,
    re.VERBOSE | re.IGNORECASE,
)


def lacked_network(output: str) -> bool:
    return bool(_UNREACHED.search(output))
