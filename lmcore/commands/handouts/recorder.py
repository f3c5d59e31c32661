"""Record an explorer's pictures, inside the kernel that ran its notebook.

This is the only module of the website that uses the explorer kit.
"""

import gc
import json
import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from html import escape
from itertools import product
from pathlib import Path
from typing import Any

import ipywidgets as widgets

from lmcore.commands.handouts.passages import PASSAGE_LENGTH, PassageDetector, is_passage_selector
from lmcore.corpora import Corpus, CorpusUnavailable
from lmcore.errors import InputError
from lmcore.explore.kit import Explorer, Picker, Stepper

MAX_COMBINATIONS = 150  # Optional frames are added only while an explorer has fewer than this.
MAX_STEPPER_FRAMES = 400  # The same limit, for the steps of every other setting of a stepper.
MAX_CONTROL_VALUES = 1000
MIN_CORPUS_LENGTH = 2000  # A shorter text with no citation is an example that someone typed.
_SAMPLE_SIZE = 50
_STEP = "step"

# A setting maps each control's name to a JSON value: an option's index, a number, a flag or text.
type Setting = dict[str, Any]
_missing_corpus_errors: list[str] = []


def track_missing_corpora() -> None:
    """Record each `CorpusUnavailable` in this process, even if a lesson catches it."""

    def initialize_error(error: CorpusUnavailable, *arguments: Any) -> None:
        InputError.__init__(error, *arguments)
        _missing_corpus_errors.append(str(error))

    CorpusUnavailable.__init__ = initialize_error  # type: ignore[method-assign,assignment]


def _encode_value(control: Any, value: Any) -> Any:
    if not hasattr(control, "options"):
        return round(value, 10) if isinstance(value, float) else value
    values = [option[1] if isinstance(option, tuple) else option for option in control.options]
    if isinstance(control, widgets.SelectionRangeSlider):
        return tuple(map(values.index, value))
    return values.index(value)


def _decode_value(control: Any, encoded: Any) -> Any:
    if not hasattr(control, "options"):
        return encoded
    values = [option[1] if isinstance(option, tuple) else option for option in control.options]
    return tuple(values[i] for i in encoded) if isinstance(encoded, tuple) else values[encoded]


def _describe_control(name: str, control: Any) -> dict[str, Any]:
    description = {"name": name, "label": control.description, "disabled": ""}
    if isinstance(control, widgets.IntSlider | widgets.FloatSlider):
        limits = {"min": control.min, "max": control.max, "step": control.step}
        return description | limits | {"type": "slider"}
    if isinstance(control, widgets.Checkbox | widgets.ToggleButton):
        return description | {"type": "toggle"}
    if not hasattr(control, "options"):
        return description | {"type": "text", "disabled": "kernel"}
    labels = [str(option[0] if isinstance(option, tuple) else option) for option in control.options]
    types = {widgets.SelectionRangeSlider: "span", widgets.SelectionSlider: "scale"}
    return description | {"type": types.get(type(control), "menu"), "options": labels}


@dataclass
class _Frame:
    setting: Setting
    picture: str
    maxima: dict[str, float]  # A slider's range can depend on the other controls.
    actions: dict[str, Setting]
    is_available: bool


class _Recorder:
    """Moves the controls of one explorer, and keeps a frame for each distinct setting."""

    def __init__(self, explorer: Explorer, detector: PassageDetector) -> None:
        self.explorer, self.detector = explorer, detector
        self.is_stepper = isinstance(explorer, Stepper)
        self.controls = {n: _describe_control(n, c) for n, c in explorer.controls.items()}
        self.frames: dict[tuple[Any, ...], _Frame] = {}
        self.errors: set[str] = set()
        self.default = self._capture_frame()
        self.presets: dict[str, _Frame] = {}
        self.kept_names: list[str] = []
        for name, control in self.controls.items():
            if name in explorer.slow or len(self._list_values(name)) > MAX_CONTROL_VALUES:
                control["disabled"] = "kernel"
            elif not (self.is_stepper and name == _STEP) and self._selects_passages(name):
                control["disabled"] = "passage"

    def _encode_setting(self, values: Any) -> Setting:
        return {n: _encode_value(self.explorer.controls[n], value) for n, value in values.items()}

    def _capture_frame(self, is_available: bool = True) -> _Frame:
        explorer = self.explorer
        setting = self._encode_setting({n: c.value for n, c in explorer.controls.items()})
        maxima = {n: c.max for n, c in explorer.controls.items() if "max" in self.controls[n]}
        actions = {label: self._encode_setting(v) for label, v in explorer.actions.items()}
        frame = _Frame(setting, str(explorer.picture), maxima, actions, is_available)
        return self.frames.setdefault(tuple(setting.values()), frame)

    def _record_call(self, method: Any, /, *arguments: Any, **values: Any) -> _Frame:
        error_count = len(_missing_corpus_errors)
        try:
            method(*arguments, **values)
        except Exception as error:  # The explorer shows it in place of the picture.
            self.errors.add(f"{type(error).__name__}: {error}")
        return self._capture_frame(len(_missing_corpus_errors) == error_count)

    def _record_setting(self, setting: Setting) -> _Frame:
        if frame := self.frames.get(tuple(setting.values())):
            return frame
        values = {n: _decode_value(self.explorer.controls[n], v) for n, v in setting.items()}
        frame = self._record_call(self.explorer.set, **values)
        if any(frame.setting[name] != setting[name] for name in setting if name != _STEP):
            # One control's observer has reset another, so set that one again.
            frame = self._record_call(self.explorer.set, **values)
        return frame

    def _record_change(self, base: _Frame, changes: Setting) -> _Frame:
        setting = base.setting | changes
        if self.is_stepper and _STEP not in changes and setting[_STEP] == base.maxima[_STEP] > 1:
            setting[_STEP] = 10**9  # A stepper on its last step stays on the last step.
        return self._record_setting(setting)

    def _list_values(self, name: str, base: _Frame | None = None) -> Any:
        control = self.controls[name]
        if control["type"] == "slider":
            low, high, step = control["min"], (base or self.default).maxima[name], control["step"]
            count = min(math.floor((high - low) / step + 1e-9), MAX_CONTROL_VALUES) + 1
            return [round(low + index * step, 10) for index in range(count)]
        indices = range(len(control.get("options", [])))
        if control["type"] == "span":
            return [(low, high) for low in indices for high in indices[low:]]
        return [False, True] if control["type"] == "toggle" else indices

    def _record_values(self, base: _Frame, name: str) -> None:
        for value in self._list_values(name, base):
            self._record_change(base, {name: value})

    def _record_actions(self, base: _Frame) -> list[_Frame]:
        return [self._record_change(base, changes) for changes in base.actions.values()]

    def _find_kept_controls(self, names: list[str]) -> list[str]:
        """Return the controls that a preset leaves unchanged unless it names them."""
        kept_names = [name for name, c in self.controls.items() if c["type"] == "text"]
        for name in names:
            presets = (
                preset
                for preset, values in self.explorer.presets.items()
                if not set(values) & {name, *self.explorer.slow} and set(values) != {_STEP}
            )
            values = (v for v in self._list_values(name) if v != self.default.setting[name])
            if (preset := next(presets, None)) and (value := next(values, None)) is not None:
                control = self.explorer.controls[name]
                self._record_call(self.explorer.preset)
                self._record_call(self.explorer.set, **{name: _decode_value(control, value)})
                if self._record_call(self.explorer.preset, preset).setting[name] == value:
                    kept_names.append(name)
        return kept_names

    def record_frames(self) -> None:
        """Record each value, preset, action and step, and then combinations up to the limits."""
        enabled_names = [name for name, c in self.controls.items() if not c["disabled"]]
        names = [name for name in enabled_names if not (self.is_stepper and name == _STEP)]
        for name in names:
            self._record_values(self.default, name)
        if math.prod(len(self._list_values(name)) for name in names) <= MAX_COMBINATIONS:
            for values in product(*map(self._list_values, names)):
                self._record_change(self.default, dict(zip(names, values)))
        self.kept_names = self._find_kept_controls(names)
        for preset in self.explorer.presets:
            self._record_call(self.explorer.preset)  # Reset the controls that a preset keeps.
            self.presets[preset] = self._record_call(self.explorer.preset, preset)
        bases = [self.default, *self.presets.values()]
        bases += [frame for base in bases for frame in self._record_actions(base)]
        has_steps = self.is_stepper and _STEP in enabled_names
        for base in bases if has_steps else []:
            self._record_values(base, _STEP)
        for base in bases[1:]:
            for name in names:
                if len(self.frames) + len(self._list_values(name, base)) <= MAX_COMBINATIONS:
                    self._record_values(base, name)
        for frame in self._iterate_frames():
            if has_steps and len(self.frames) + frame.maxima[_STEP] <= MAX_STEPPER_FRAMES:
                self._record_values(frame, _STEP)
            if len(self.frames) < MAX_COMBINATIONS:
                self._record_actions(frame)

    def _iterate_frames(self) -> Iterator[_Frame]:
        """Yield the frames in order, including those recorded during the iteration."""
        index = 0
        while index < len(frames := list(self.frames.values())):
            yield from frames[index:]
            index = len(frames)

    def _count_quoted_letters(self, frame: _Frame) -> int:
        def get_markup(frame: _Frame) -> str:
            texts = [escape(value) for value in frame.setting.values() if isinstance(value, str)]
            return "<br>".join([frame.picture, *texts])

        return self.detector.count_quoted_letters(get_markup(frame), get_markup(self.default))

    def _selects_passages(self, name: str) -> bool:
        values = [v for v in self._list_values(name) if v != self.default.setting[name]]
        frames = [self._record_change(self.default, {name: v}) for v in values[:_SAMPLE_SIZE]]
        return is_passage_selector(list(map(self._count_quoted_letters, frames)))

    def _remove_passages(self) -> None:
        """Withhold the frames that quote a corpus, or that move a control that selects passages."""
        names = [name for name, c in self.controls.items() if c["disabled"] == "passage"]
        for frame in self.frames.values():
            is_moved = any(frame.setting[name] != self.default.setting[name] for name in names)
            if is_moved or self._count_quoted_letters(frame) >= PASSAGE_LENGTH:
                frame.is_available = False

    def export_recording(self) -> dict[str, Any]:
        """Return the recording as JSON data, in which the first frame is the opening one."""
        self._remove_passages()
        text_names = [name for name, c in self.controls.items() if c["type"] == "text"]
        default_texts = {name: self.default.setting[name] for name in text_names}
        picture_indices: dict[str, int] = {}
        frames = []
        for frame in self.frames.values():
            if frame.is_available:
                index = picture_indices.setdefault(frame.picture, len(picture_indices))
                frames.append(
                    {
                        "values": frame.setting,
                        "maxima": frame.maxima,
                        "picture": index,
                        "actions": list(frame.actions.items()),
                    }
                )
            elif default_texts.items() <= frame.setting.items():
                frames.append({"values": frame.setting, "maxima": frame.maxima, "actions": []})
        presets = [
            {
                "label": label,
                "names": list(self.explorer.presets[label]),
                "frame": [other["values"] for other in frames].index(frame.setting)
                if frame.is_available
                else None,
            }
            for label, frame in self.presets.items()
        ]
        return {
            "controls": list(self.controls.values()),
            "isStepper": self.is_stepper,
            "kept": self.kept_names,
            "presets": presets,
            "frames": frames,
            "pictures": list(picture_indices),
        }


def _list_corpus_texts() -> Iterator[str]:
    for corpus in [item for item in gc.get_objects() if issubclass(type(item), Corpus)]:
        with suppress(InputError):  # A table may have no running text.
            if corpus.citation or len(corpus.text) >= MIN_CORPUS_LENGTH:
                yield corpus.text


def write_recordings(model_ids: list[str], path: str) -> None:
    """Record the explorers whose widgets have `model_ids`, and write them to `path` as JSON."""
    explorers = {}
    for item in gc.get_objects():
        if issubclass(type(item), Explorer | Picker) and item.widget.comm:
            explorer = item.shown if isinstance(item, Picker) else item
            if item.widget.model_id in model_ids and isinstance(explorer, Explorer):
                explorers[item.widget.model_id] = explorer
    is_corpus_missing = bool(_missing_corpus_errors)
    widgets.Widget.close_all()  # Otherwise every picture is also sent to the client.
    stills = {model_id: str(explorer.still()) for model_id, explorer in explorers.items()}
    detector = PassageDetector()
    detector.add_texts(_list_corpus_texts())
    recorders = {key: _Recorder(explorer, detector) for key, explorer in explorers.items()}
    for recorder in recorders.values():
        recorder.record_frames()
    detector.add_texts(_list_corpus_texts())  # A control may have loaded another corpus.
    recordings = {
        model_id: {
            "still": stills[model_id],
            "errors": sorted(recorder.errors),
            "data": recorder.export_recording(),
        }
        for model_id, recorder in recorders.items()
    }
    result = {"recordings": recordings, "is_corpus_missing": is_corpus_missing}
    Path(path).write_text(json.dumps(result, default=lambda scalar: scalar.item()), "utf-8")
