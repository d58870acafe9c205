"""The record of what was spent: a file that only grows, shared by threads, processes and machines."""

import itertools
import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from decimal import Decimal
from io import FileIO
from pathlib import Path
from typing import Literal

from escapes.records.ledger import LedgerLine, Usage
from escapes.workspace.files import json_lines, parse_record
from escapes.workspace.locks import is_locked, locked


@dataclass(frozen=True)
class Balance:
    spent: Decimal
    """For good: what is settled, and the reservations of writers that died."""
    held: Decimal
    """By calls under way, which may give some of it back."""


class Ledger:
    """One writer's view. It is not for sharing between threads: each opens its own."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.writer = uuid.uuid4().hex[:16]
        self.calls: dict[str, LedgerLine] = {}
        """The latest line of each."""
        self._open: set[str] = set()
        self._spent = Decimal(0)
        self._bytes_read = self._lines_read = 0
        self._numbers = itertools.count(1)

    def balance(self) -> Balance:
        with self._up_to_date():
            writers = {_writer_of(call) for call in self._open}
            dead = {writer for writer in writers - {self.writer} if not is_locked(self.sign_of_life(writer))}
            lost = {call for call in self._open if _writer_of(call) in dead}
            return Balance(self._spent + self._sum(lost), self._sum(self._open - lost))

    def reserve(
        self, usd: Decimal, cap: Decimal, model: str = "", most: Usage | None = None, note: str = ""
    ) -> str | None:
        """The call's id, once the reservation is on disk. None if it does not fit under the cap."""
        with self._up_to_date() as file:
            if self._spent + self._sum(self._open) + usd > cap:
                return None
            call = f"{self.writer}.{next(self._numbers)}"
            line = LedgerLine(
                call=call, event="reserved", at=_now(), usd=usd, model=model, usage=most, note=note
            )
            self._append(file, line)
            os.fdatasync(file)
            return call

    def settle(self, call: str, usd: Decimal | None, usage: Usage | None = None, note: str = "") -> None:
        """With no amount, at the reservation. It needs no sync: were it lost, the reservation would stand."""
        event: Literal["assumed", "settled"] = "assumed" if usd is None else "settled"
        reserved = self.calls[call]
        amount = reserved.usd if usd is None else usd
        line = LedgerLine(
            call=call, event=event, at=_now(), usd=amount, model=reserved.model, usage=usage, note=note
        )
        with self._up_to_date() as file:
            self._append(file, line)

    def written_here(self) -> list[LedgerLine]:
        return [line for call, line in self.calls.items() if _writer_of(call) == self.writer]

    def sign_of_life(self, writer: str) -> Path:
        """Locked for as long as the writer could still settle."""
        return self.path.with_name(f"{self.path.name}.{writer}")

    @contextmanager
    def _up_to_date(self) -> Iterator[FileIO]:
        # Opened anew under the lock, since that is when a network file system shows what others wrote.
        with locked(self.path), self.path.open("a+b", buffering=0) as file:
            file.seek(self._bytes_read)
            *lines, torn = file.readall().split(b"\n")
            for line in lines:
                where = f"{self.path}, line {self._lines_read + 1}"
                self._count(parse_record(line, LedgerLine, where), len(line) + 1)
            if torn:  # its writer died or ran out of disk, so the call was not sent or not settled
                file.truncate(self._bytes_read)
            yield file

    def _append(self, file: FileIO, line: LedgerLine) -> None:
        content = json_lines([line])
        written = 0
        while written < len(content):
            written += file.write(content[written:])
        self._count(line, len(content))

    def _count(self, line: LedgerLine, size: int) -> None:
        self._bytes_read += size
        self._lines_read += 1
        self.calls[line.call] = line
        if line.event == "reserved":
            self._open.add(line.call)
        else:
            self._open.discard(line.call)
            self._spent += line.usd

    def _sum(self, calls: set[str]) -> Decimal:
        return sum((self.calls[call].usd for call in calls), Decimal(0))


@contextmanager
def open_ledger(path: Path) -> Iterator[Ledger]:
    ledger = Ledger(path)
    ledger.balance()  # makes the file, whose name must outlast a power cut as its lines do
    folder = os.open(path.parent, os.O_RDONLY)
    try:
        os.fsync(folder)
    finally:
        os.close(folder)
    with locked(ledger.sign_of_life(ledger.writer)):
        yield ledger


def spent(path: Path) -> float:
    """All that a ledger holds, with unsettled calls at their reservations."""
    if not path.exists():
        return 0
    balance = Ledger(path).balance()
    return float(balance.spent + balance.held)


def dollars(amount: float) -> Decimal:
    return Decimal(str(amount))


def _writer_of(call: str) -> str:
    return call.partition(".")[0]


def _now() -> datetime:
    return datetime.now(UTC)
