"""Errors: the one exception, its codes and kinds, and whether a retry is safe."""

from enum import StrEnum, auto
from typing import Any, NotRequired, TypedDict

from deskhand.core.replies import Disposition, Retry

# For data whose keys are not known beforehand.
Json = dict[str, Any]


class Code(StrEnum):
    PERM_DENIED = "PERM_DENIED"
    ELEMENT_NOT_FOUND = "ELEMENT_NOT_FOUND"
    APP_NOT_FOUND = "APP_NOT_FOUND"
    ACTION_FAILED = "ACTION_FAILED"
    ACTION_NOT_SUPPORTED = "ACTION_NOT_SUPPORTED"
    STALE_REF = "STALE_REF"
    WINDOW_NOT_FOUND = "WINDOW_NOT_FOUND"
    PLATFORM_NOT_SUPPORTED = "PLATFORM_NOT_SUPPORTED"
    TIMEOUT = "TIMEOUT"
    INVALID_ARGS = "INVALID_ARGS"
    NOTIFICATION_NOT_FOUND = "NOTIFICATION_NOT_FOUND"
    INTERNAL = "INTERNAL"
    SNAPSHOT_NOT_FOUND = "SNAPSHOT_NOT_FOUND"
    POLICY_DENIED = "POLICY_DENIED"
    AMBIGUOUS_TARGET = "AMBIGUOUS_TARGET"
    APP_UNRESPONSIVE = "APP_UNRESPONSIVE"
    TASK_FAILED = "TASK_FAILED"
    UNDO_CONFLICT = "UNDO_CONFLICT"


class Kind(StrEnum):
    """Tells apart the failures that share a code. A reply has it, in lower case, as `kind`."""

    ACTIONABILITY_TIMEOUT = auto()
    ASSERTION_FAILED = auto()
    CDP_ENDPOINT_UNAVAILABLE = auto()
    CDP_PORT_IN_USE = auto()
    CDP_REQUIRES_FRESH_LAUNCH = auto()
    CDP_SWITCH_CONFLICT = auto()
    CONSENT_GIVEN = auto()
    CONSENT_PENDING = auto()
    CONSENT_REFUSED = auto()
    CONSENT_WITHDRAWN = auto()
    CRASHED = auto()
    BUTTON_UNMAPPED = auto()
    DEADLINE = auto()
    DESKTOP_NOT_RUNNING = auto()
    DIGEST_MISMATCH = auto()
    ENGINE_LOST = auto()
    EXITED = auto()
    EXPIRED = auto()
    IDENTITY_NOT_UNIQUE = auto()
    IRREVERSIBLE = auto()
    JOURNAL_DAMAGED = auto()
    JOURNAL_TAMPERED = auto()
    JOURNAL_UNAVAILABLE = auto()
    KEY_OUTSIDE_LAYOUT = auto()
    LIMIT = auto()
    LOCATOR_INCOMPLETE = auto()
    LOCK_TIMEOUT = auto()
    NATIVE_WINDOW_UNPROVEN = auto()
    NOTHING_TO_UNDO = auto()
    OUTPUT_LIMIT = auto()
    PLATFORM_ERROR = auto()
    POINTER_HIT_UNPROVEN = auto()
    POINTER_REQUIRED = auto()
    POPUP_NOT_OBSERVED = auto()
    POST_ACTION_VERIFICATION = auto()
    RESOLUTION_IDENTITY_UNKNOWN = auto()
    RESOLVE_NO_CANDIDATE = auto()
    RETAINED_OBJECT_STALE = auto()
    SAVED_REF_ABSENT = auto()
    SAVED_REF_AMBIGUOUS = auto()
    SCROLL_INTO_VIEW_UNSUPPORTED = auto()
    SELECTION_INDEX_UNPROVEN = auto()
    SESSION_ENDED = auto()
    SURFACE_ABSENT = auto()
    TRACE_FAILED = auto()
    VERIFICATION_FAILED = auto()
    WAIT_TIMEOUT = auto()
    WINDOW_WITHOUT_ACCESSIBILITY_ELEMENT = auto()
    WORKER_LOST = auto()


class Delivery(StrEnum):
    """How far a command's effect is known to have got."""

    NOT_DELIVERED = "not_delivered"
    UNVERIFIED = "delivered_unverified"
    VERIFIED = "delivered_verified"
    UNCERTAIN = "delivery_uncertain"
    UNKNOWN = "unknown"

    @property
    def retry(self) -> Retry:
        if self is Delivery.UNKNOWN:
            return "unknown"
        return "safe" if self is Delivery.NOT_DELIVERED else "unsafe"

    def to_json(self) -> Disposition:
        return {"delivery": self.value, "retry": self.retry}


class Recovery(TypedDict):
    strategy: str
    retryable: bool
    requires_fresh_snapshot: bool
    retry_after_ms: NotRequired[int]


class ErrorJson(TypedDict, total=False):
    code: str
    message: str
    suggestion: str
    recovery: Recovery
    details: Json
    disposition: Disposition


class DeskhandError(Exception):
    """A failure with a stable code, what was seen, the next step and a retry verdict."""

    def __init__(
        self,
        code: Code,
        message: str,
        suggestion: str | None = None,
        *,
        delivery: Delivery = Delivery.NOT_DELIVERED,
        kind: Kind | None = None,
        **details: Any,
    ) -> None:
        super().__init__(message)
        self.code = code
        self.message = message
        self.suggestion = suggestion
        self.delivery = delivery
        details = {"kind": kind and str(kind), **details}
        self.details: Json = {key: value for key, value in details.items() if value is not None}

    @property
    def retry(self) -> Retry:
        """Whether the call may be repeated. Only "safe" means that nothing was sent."""
        return self.delivery.retry

    def __reduce__(self) -> tuple[Any, ...]:
        # The default would call __init__ with the message alone, which breaks a process pool.
        return DeskhandError.from_json, (self.to_json(),)

    def to_json(self) -> ErrorJson:
        fields: ErrorJson = {"code": self.code.value, "message": self.message}
        if self.suggestion:
            fields["suggestion"] = self.suggestion
        if recovery := self._recovery():
            fields["recovery"] = recovery
        if self.details:
            fields["details"] = self.details
        return fields | {"disposition": self.delivery.to_json()}

    @classmethod
    def from_json(cls, fields: ErrorJson) -> "DeskhandError":
        error = cls(
            Code(fields["code"]),
            fields["message"],
            fields.get("suggestion"),
            delivery=Delivery(fields["disposition"]["delivery"]),
        )
        error.details = fields.get("details", {})
        return error

    def _recovery(self) -> Recovery | None:
        if self.delivery.retry != "safe" or self.details.get("retryable") is False:
            return None
        match self.code:
            case Code.STALE_REF | Code.SNAPSHOT_NOT_FOUND:
                return _recovery("refresh_snapshot_then_retry_original", fresh=True)
            case Code.TIMEOUT if self.details.get("lease") == "not_acquired":
                return _recovery("retry_original", fresh=False, retry_after_ms=250)
            case Code.TIMEOUT | Code.APP_UNRESPONSIVE:
                return _recovery(
                    "inspect_state_then_retry_original", fresh=True, retry_after_ms=250
                )
            case Code.POLICY_DENIED:
                return _recovery("request_explicit_policy_then_retry_original", fresh=False)
        return None


def _recovery(strategy: str, *, fresh: bool, retry_after_ms: int = 0) -> Recovery:
    hint: Recovery = {"strategy": strategy, "retryable": True, "requires_fresh_snapshot": fresh}
    return hint | {"retry_after_ms": retry_after_ms} if retry_after_ms else hint


def kind_of(error: DeskhandError) -> Kind | None:
    """It is kept among the details, which is where programs read it."""
    return next((kind for kind in Kind if kind == error.details.get("kind")), None)


def invalid(
    message: str, suggestion: str | None = None, *, kind: Kind | None = None, **details: Any
) -> DeskhandError:
    return DeskhandError(Code.INVALID_ARGS, message, suggestion, kind=kind, **details)


def explain(fault: Exception, delivery: Delivery) -> DeskhandError:
    """Any exception as an error fit for an envelope. `delivery` covers the unforeseen ones."""
    if isinstance(fault, DeskhandError):
        return fault
    if isinstance(fault, OSError) and fault.strerror:
        code = Code.PERM_DENIED if isinstance(fault, PermissionError) else Code.INTERNAL
        where = f": {fault.filename}" if fault.filename else ""
        return DeskhandError(
            code,
            f"{fault.strerror}{where}",
            "Check the path's permissions and the disk's free space.",
            delivery=delivery,
        )
    return DeskhandError(
        Code.INTERNAL,
        f"Unexpected {type(fault).__name__}: {fault}",
        "This is a bug in deskhand. DESKHAND_ENGINE=inline with --verbose shows where.",
        delivery=delivery,
    )
