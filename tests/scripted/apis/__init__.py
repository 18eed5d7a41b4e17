"""Each agent's model API, and its names for the steps. A module has:

PATH                         how the address of a request ends
is_aside(request)            whether it asks for a title or the like, and so takes no step
events(call_id, text, step)  the reply, which has a text, a step or both
results(request)             what the tools gave back, by the id of the call
"""


def text_of(content):
    return content if isinstance(content, str) else "\n".join(p.get("text", "") for p in content)
