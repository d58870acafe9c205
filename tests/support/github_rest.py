"""Enough of GitHub's REST API, over the same dump, to count the requests of other collectors."""

from urllib.parse import parse_qsl, urlsplit

from support.github_server import Reply, StandIn


class RestStandIn(StandIn):
    def __init__(self, graph):
        super().__init__(graph)
        self.paths = []

    def reply(self, method, path, headers, body):
        url = urlsplit(path)
        self.paths.append(url.path)
        found = self._find(url.path.strip("/").split("/"))
        if isinstance(found, list):
            query = dict(parse_qsl(url.query))
            size, page = int(query.get("per_page", 30)), int(query.get("page", 1))
            found = found[(page - 1) * size : page * size]
        return Reply(404) if found is None else Reply(200, found, {"Content-Type": "application/json"})

    def _find(self, parts):
        items = {str(item["number"]): item for item in (*self.graph.issues, *self.graph.pulls)}
        match parts:
            case ["rate_limit"]:
                return {"resources": {"core": {"remaining": 5000}}}
            case ["diff", _]:
                return ""
            case ["repos", _, _]:
                return {"full_name": self.graph.name}
            case ["repos", _, _, "pulls"]:
                closed = [self._pull(pull) for pull in self.graph.pulls if pull["state"] == "closed"]
                return sorted(closed, key=lambda pull: pull["created_at"], reverse=True)
            case ["repos", _, _, "pulls", number, "commits"]:
                commits = (it["commit"] for it in self.graph.commits(items[number].get("commit_data", [])))
                return [
                    {"commit": it | {"author": {"date": it["authoredDate"][:19] + "Z"}}} for it in commits
                ]
            case ["repos", _, _, "issues", number]:
                return items.get(number)
            case ["repos", _, _, "issues", number, "comments"]:
                return items[number].get("comment_data", [])
        return None

    def _pull(self, pull):
        repo = {"full_name": self.graph.name, "clone_url": f"{self.graph.url}.git"}
        return pull | {"base": pull["base"] | {"repo": repo}, "diff_url": f"{self.url}/diff/{pull['number']}"}
