"""The workbench's state: the user's two files, and a fit that follows them in the background."""

import json
import threading
import traceback
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from queue import SimpleQueue
from typing import Any

import numpy as np

from freedive.classes import Classes
from freedive.errors import InputError, MissingExtraError, TooLittleError
from freedive.models.schemes import Scheme
from freedive.pipeline import Workspace
from freedive.pipeline.output import check_format
from freedive.report.review import id_cells
from freedive.report.wording import Figures, count
from freedive.rules import RuleSet, load_rules
from freedive.storage import refuse_overwrite
from freedive.workbench.gold_file import GoldFile, stamp
from freedive.workbench.reviewing import Reviewer, needed_rows
from freedive.workbench.rules_file import RulesFile
from freedive.workbench.view import View

BATCH = 50  # documents that one press of the button sends to the teacher
NO_ROWS = np.empty(0, np.int64)
Job = Callable[[], None]


class Bench:
    """The files are the state, so every change, from a page or an editor, is a change to them.

    The first TOML file among `rules` is edited. `options` are those of `freedive.fit`. One thread
    does all the slow work in turn, and publishes each result under a new `version`.
    """

    def __init__(
        self,
        corpus: Any,
        rules: Sequence[Path],
        gold: Path,
        output: Path,
        budget: int,
        format: str = "csv",
        **options: Any,
    ) -> None:
        own = next((path for path in rules if path.suffix.lower() == ".toml"), Path("rules.toml"))
        self.rules, self._paths = RulesFile(own), list(dict.fromkeys([*rules, own]))
        self._corpus, self._options, self._output, self._budget = corpus, options, output, budget
        check_format(format)
        self._format = format
        has_gold = gold.is_file() and gold.stat().st_size
        self._space = Workspace(corpus, gold=gold if has_gold else None, budget=0, **options)
        held = self._space.hold()
        refuse_overwrite([own, gold], held.files)
        self.gold = GoldFile(gold, held.layout.keys, options.get("encoding"))
        self.gold.labels()
        keys, scheme = id_cells(held.chunk.ids), Scheme.of(options.get("multilabel", False))
        self.view, self.reviewer = (
            View(held, keys, scheme, Classes(), None, NO_ROWS),
            Reviewer(held.chunk.ids, keys),
        )
        self.changing = threading.Condition()  # held while the files or the state are touched
        self.version, self._fit, self._data = 0, 0, "null"
        self._state: Figures = {
            "busy": None,
            "error": None,
            "said": "",
            "entries": [],
            "classes": [],
        }
        self._seen: tuple | None = None  # the stamps of the files at the last refit asked for
        self._loaded: tuple | None = None  # and those of the rules that the workspace has
        self._jobs: SimpleQueue[tuple[str, Job]] = SimpleQueue()
        threading.Thread(target=self._work, daemon=True).start()
        self.follow()

    def follow(self) -> None:
        """Refit if a file has changed. Changes that come meanwhile share one more refit."""
        with self.changing:
            if (now := (self._rule_stamps(), stamp(self.gold.path))) != self._seen:
                self._seen = now
                if self._jobs.empty():  # or else the job that waits will refit
                    self._start("Fitting", self._refit)
                self._publish()

    def state(self, version: int, fit: int, wait: float = 1.0) -> str:
        """Wait for a newer `version`, and return it as JSON. `data` comes only with a new fit."""
        self.follow()
        with self.changing:
            if not self.changing.wait_for(lambda: self.version != version, wait):
                return "null"
            state = self._state | {"version": self.version, "fit": self._fit, **self._facts()}
            data = self._data if fit != self._fit else "null"
            return f'{{"state":{json.dumps(state)},"data":{data}}}'

    def ask_teacher(self, documents: int) -> None:
        """Spend at most so much more of the budget."""

        def ask() -> None:
            self._refit()
            self._space.budget = self._answers() + min(documents, self._next_batch())
            try:
                self._refit()
            finally:
                self._space.budget = 0

        self._start("Asking the teacher", ask)

    def export(self) -> None:
        """Write what `freedive label` would, with the teacher's answers so far."""

        def write() -> None:
            self._refit()
            gold = self.gold.path if self.gold.labels() else None
            space = Workspace(
                self._corpus, self._read_rules(), gold=gold, budget=0, **self._options
            )
            space.teacher = self._space.teacher
            (run := space.fit()).save(self._output, self._format)
            labels = count(run.report["documents"], "label")
            self._publish(said=f"Wrote {labels}, the model and the report in {self._output}.")

        self._start("Exporting", write)

    def _start(self, doing: str, job: Job) -> None:
        with self.changing:
            self._jobs.put((doing, job))
            self._publish(busy=self._state["busy"] or doing)

    def _work(self) -> None:
        while True:
            doing, job = self._jobs.get()
            self._publish(busy=doing)
            error = None
            try:
                job()
            except (InputError, MissingExtraError, OSError) as found:
                error = str(found)
            except Exception as found:  # a fault of ours must not stop the page for good
                traceback.print_exc()
                error = f"freedive failed, as the terminal shows: {found!r}"
            with self.changing:
                self._publish(error=error, busy=None if self._jobs.empty() else doing)

    def _refit(self) -> None:
        """Fit the files as they are. After an error, the last good result stays."""
        space, before = self._space, self.view
        with self.changing:
            stamps, gold = self._rule_stamps(), self.gold.labels()
        if stamps != self._loaded:
            space.set_rules(self._read_rules())
            self._loaded = stamps
            self._publish(entries=self.rules.entries())
        space.set_gold(self.gold.path if gold else None)
        try:
            run = space.fit()
            rules = run.model.rules
        except TooLittleError:
            run, rules = None, space.rules.with_classes(())
            if space.rules.classes is None:
                given = [name for x in gold.values() for name in before.scheme.names_in(x.label)]
                rules = replace(rules, classes=Classes.among([*rules.classes, *given]))
        view = replace(
            before,
            classes=rules.classes,
            run=run,
            doubtful=needed_rows(run, space.vectors) if run else NO_ROWS,
        )
        data = view.data()
        classes = [
            {"name": name, "sentences": said, "default": c == rules.default_class()}
            for c, (name, said) in enumerate(zip(rules.classes, rules.described(), strict=True))
        ]
        with self.changing:
            self.view, self._data, self._fit = view, data or "null", self._fit + 1
            self._publish(classes=classes, said=view.change_from(before), fitted=run is not None)

    def _publish(self, **changes: Any) -> None:
        with self.changing:
            self._state, self.version = self._state | changes, self.version + 1
            self.changing.notify_all()

    def _facts(self) -> Figures:
        view, teacher = self.view, self._space.teacher
        try:
            gold = [[key, view.label(given.label)] for key, given in self.gold.labels().items()]
        except (InputError, OSError):  # the refit reports it
            gold = None
        return {
            "gold": gold,
            "undo": self.rules.can_undo,
            "files": {
                "rules": str(self.rules.path),
                "gold": str(self.gold.path),
                "output": str(self._output),
            },
            "documents": view.held.total,
            "held": len(view.keys),
            "unit": (view.held.layout.split or "documents")[:-1],
            "columns": view.held.layout.columns,
            "multilabel": view.scheme.multilabel,
            "teacher": teacher
            and {"name": teacher.name, "next": self._next_batch(), "left": self._left()},
        }

    def _answers(self) -> int:
        asked = self.view.run and self.view.run.fitted.asked
        return len(asked.rows) if asked else 0

    def _left(self) -> int:
        """The budget counts the stored answers, and also what was spent on other descriptions."""
        calls = self._space.teacher.calls if self._space.teacher else 0
        return max(self._budget - max(self._answers(), calls), 0)

    def _next_batch(self) -> int:
        return min(BATCH, self._left())

    def _read_rules(self) -> RuleSet:
        return load_rules([p for p in self._paths if p != self.rules.path or p.exists()])

    def _rule_stamps(self) -> tuple:
        return tuple(map(stamp, dict.fromkeys([*self._paths, *self._space.rules.files])))
