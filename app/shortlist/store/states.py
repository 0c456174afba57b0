"""The values that status columns may hold."""

from enum import StrEnum, auto


class JobStatus(StrEnum):
    RUNNING = auto()
    PAUSED = auto()
    DONE = auto()
    CANCELLED = auto()


class RoundStatus(StrEnum):
    OPENING = auto()
    """Its tasks are still being written; no worker can see them."""
    OPEN = auto()
    CLOSING = auto()
    """It takes no more answers, and awaits the strategy's decision."""
    CLOSED = auto()


class TaskState(StrEnum):
    OPEN = auto()
    ANSWERED = auto()
    ABANDONED = auto()


class Purpose(StrEnum):
    SCORED = auto()
    CHECK = auto()
    PRACTICE = auto()


class LeaseEnd(StrEnum):
    ANSWERED = auto()
    HANDED_BACK = auto()
    LAPSED = auto()
    """It expired, or its task went to someone else or closed with its round."""


class AnswerStatus(StrEnum):
    COUNTED = auto()
    SKIPPED = auto()
    LATE = auto()
    UNDONE = auto()
    VOIDED = auto()
