"""The note actions of aidememo_track."""

from aidememo_mcp.parameters import Parameter
from aidememo_mcp.tool import Action

PARAMETERS: dict[str, Parameter] = {}
ACTIONS: dict[str, Action] = {}
