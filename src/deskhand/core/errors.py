"""The one error type, and the rules that say whether a failed call may be repeated."""

from enum import StrEnum
from typing import Any, Literal

Json = dict[str, Any]
Retry = Literal["safe", "unsafe", "unknown"]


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

    def to_json(self) -> Json:
        return {"delivery": self.value, "retry": self.retry}


class DeskhandError(Exception):
    """A failure with a stable code, what was seen, the next step and a retry verdict."""

    def __init__(
        self,
        code: Code,
        message: str,
        suggestion: str | None = None,
        *,
        delivery: Delivery = Delivery.NOT_DELIVERED,
        **details: Any,
    ) -> None:
        super().__init__(message)
        self.code = code
        self.message = message
        self.suggestion = suggestion
        self.delivery = delivery
        self.details: Json = {key: value for key, value in details.items() if value is not None}

    @property
    def retry(self) -> Retry:
        """Whether the call may be repeated. Only "safe" means that nothing was sent."""
        return self.delivery.retry

    def __reduce__(self) -> tuple[Any, ...]:
        # The default would call __init__ with the message alone, which breaks a process pool.
        return DeskhandError.from_json, (self.to_json(),)

    def to_json(self) -> Json:
        fields = {
            "code": self.code.value,
            "message": self.message,
            "suggestion": self.suggestion,
            "recovery": self._recovery(),
            "details": self.details,
            "disposition": self.delivery.to_json(),
        }
        return {key: value for key, value in fields.items() if value}

    @classmethod
    def from_json(cls, fields: Json) -> "DeskhandError":
        error = cls(
            Code(fields["code"]),
            fields["message"],
            fields.get("suggestion"),
            delivery=Delivery(fields["disposition"]["delivery"]),
        )
        error.details = fields.get("details", {})
        return error

    def _recovery(self) -> Json | None:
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


def _recovery(strategy: str, *, fresh: bool, **more: int) -> Json:
    return {"strategy": strategy, "retryable": True, "requires_fresh_snapshot": fresh, **more}


def invalid(message: str, suggestion: str | None = None, **details: Any) -> DeskhandError:
    return DeskhandError(Code.INVALID_ARGS, message, suggestion, **details)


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
