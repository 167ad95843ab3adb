from tests.server.harness import ok


def upload(client, host_id, content, phase="before", **params):
    path = f"/api/v1/hosts/{host_id}/load-tests"
    return client.post(path, content=content, params={"phase": phase, **params})


def stored(*args, **params):
    return ok(upload(*args, **params), 201)["items"][0]


def listed(client, host_id, **params):
    return ok(client.get(f"/api/v1/hosts/{host_id}/load-tests", params=params))
