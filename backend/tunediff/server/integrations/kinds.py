"""What each kind of integration needs to know. None of it is secret."""

from enum import StrEnum
from typing import Annotated, Literal

from httpx import URL, InvalidURL
from pydantic import AfterValidator, ConfigDict, Field, JsonValue, StringConstraints, TypeAdapter

from tunediff.server.platform.schemas import Name, Schema


def checked_url(text: str) -> str:
    try:
        url = URL(text)
        valid = url.scheme in ("http", "https") and url.host and 0 < (url.port or 1) < 2**16
    except (InvalidURL, UnicodeError):
        valid = False
    if not valid or any(letter.isspace() for letter in text):
        raise ValueError("must be an address that starts with https://")
    if url.userinfo:
        raise ValueError("must not hold a user name or password")
    return text


def _base_url(text: str) -> str:
    if "?" in text or "#" in text:
        raise ValueError("must end before any ? or #")
    return text.rstrip("/")


def _matching(pattern: str) -> StringConstraints:
    return StringConstraints(strip_whitespace=True, max_length=255, pattern=f"^(?:{pattern})$")


Url = Annotated[
    str, StringConstraints(strip_whitespace=True, max_length=2000), AfterValidator(checked_url)
]
BaseUrl = Annotated[Url, AfterValidator(_base_url)]
ADDRESS = r"[A-Za-z0-9._%+'-]+@[A-Za-z0-9.-]+"
Mailbox = Annotated[str, _matching(ADDRESS)]
Labels = Annotated[list[Name], Field(max_length=20)]
Fields = Annotated[dict[Name, JsonValue], Field(max_length=50)]


class NotificationEvent(StrEnum):
    P0 = "p0"
    REVIEW = "review"
    VERDICT = "verdict"
    ROLLOUT = "rollout"
    EXPERIMENT = "experiment"


class _Settings(Schema):
    model_config = ConfigDict(extra="forbid")

    @property
    def recipient(self) -> object:
        """Who is given the credential. When that changes, it has to be entered again."""
        return self.model_dump(include={"kind", "url", "host", "port", "security", "username"})


class BaseTracker(_Settings):
    url: BaseUrl

    @property
    def place(self) -> str:
        """Within it, an issue's id means one issue."""
        return self.url


class _Jira(BaseTracker):
    project: Annotated[str, _matching(r"[A-Z][A-Z0-9_]*")]
    issue_type: Name = "Task"
    fields: Fields = Field(default_factory=dict)
    """Other fields of a new issue, as Jira's API takes them."""


class JiraCloudSettings(_Jira):
    kind: Literal["jira-cloud"]
    username: Name
    """The account's email address."""


class JiraDataCenterSettings(_Jira):
    kind: Literal["jira-data-center"]


class _Forge(BaseTracker):
    project: str
    labels: Labels = Field(default_factory=list)

    @property
    def place(self) -> str:
        return f"{self.url}/{self.project}"


class GitHubSettings(_Forge):
    kind: Literal["github"]
    project: Annotated[str, _matching(r"[A-Za-z0-9_-]+/\.?[A-Za-z0-9_-][A-Za-z0-9_.-]*")]
    """`owner/repository`."""


class GitLabSettings(_Forge):
    kind: Literal["gitlab"]
    project: Annotated[str, _matching(r"[A-Za-z0-9_][A-Za-z0-9_./-]*")]
    """Its path or its id."""


class ServiceNowSettings(BaseTracker):
    kind: Literal["servicenow"]
    username: Name
    fields: Fields = Field(default_factory=dict)
    """Other fields of a new change request, such as `assignment_group`."""


class BaseChannel(_Settings):
    events: list[NotificationEvent] = Field(default=list(NotificationEvent), max_length=10)


class SlackSettings(BaseChannel):
    """Its webhook's address is the secret."""

    kind: Literal["slack"]


class WebhookSettings(BaseChannel):
    kind: Literal["webhook"]
    url: Url


class EmailSettings(BaseChannel):
    kind: Literal["email"]
    host: Annotated[str, _matching(r"[A-Za-z0-9_.:-]+")]
    port: int = Field(default=587, gt=0, lt=2**16)
    security: Literal["starttls", "tls", "none"] = "starttls"
    username: Name | None = None
    sender: Mailbox
    recipients: list[Mailbox] = Field(min_length=1, max_length=50)


TrackerSettings = (
    JiraCloudSettings
    | JiraDataCenterSettings
    | GitHubSettings
    | GitLabSettings
    | ServiceNowSettings
)
ChannelSettings = SlackSettings | WebhookSettings | EmailSettings
IntegrationSettings = Annotated[TrackerSettings | ChannelSettings, Field(discriminator="kind")]

SETTINGS = TypeAdapter[IntegrationSettings](IntegrationSettings)
TRACKER_KINDS = ("jira-cloud", "jira-data-center", "github", "gitlab", "servicenow")
