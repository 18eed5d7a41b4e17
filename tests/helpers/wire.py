import json


class Wire:
    """The feed's routes without HTTP. It keeps all that it has carried."""

    def __init__(self, store, token):
        self.store, self.token, self.carried = store, token, []
        self.before_each = lambda: None

    def __call__(self, path, project_epoch=None, **query):
        self.before_each()
        if path == "/snapshot":
            reply = self.store.team.feed.snapshot(self.token, **query)
        else:
            reply = self.store.team.feed.changes(self.token, epoch=project_epoch, **query)
        self.carried.append(json.dumps(reply))
        return json.loads(self.carried[-1])
