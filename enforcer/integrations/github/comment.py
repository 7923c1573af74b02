"""The one comment on a pull request."""

from enforcer.integrations.github.payloads import Comment
from enforcer.integrations.github.posts import Posts

MARKER = "<!-- enforcer:report version=1 -->"
# GitHub refuses more than 65,536 characters. Counting bytes is safe however it counts those.
ROOM = 65_536 - len(MARKER) - 1
_ANY_VERSION = "<!-- enforcer:report "


def keep_comment(posts: Posts, number: int, text: str, create: bool) -> str | None:
    """Bring the comment up to date, and return its address. Without `create`, only one that exists."""
    body = f"{MARKER}\n{text}"
    path = f"issues/{number}/comments"
    found = posts.own(posts.client.each(Comment, path), _ANY_VERSION)
    if not found:
        return posts.create(path, _ANY_VERSION, {"body": body}).html_url if create else None
    if (found[0].body or "").replace("\r\n", "\n").strip() != body.strip():
        posts.client.send("PATCH", f"issues/comments/{found[0].id}", {"body": body})
    # Two runs at once can each have posted.
    for extra in found[1:]:
        posts.delete(f"issues/comments/{extra.id}")
    return found[0].html_url
