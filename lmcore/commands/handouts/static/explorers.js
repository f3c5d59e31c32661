// Shows the recorded frame that matches an explorer's controls. It computes no picture itself.
"use strict";
{
  const PLAY_INTERVAL = 900;
  const STEP_OFFSETS = { First: -Infinity, Back: -1, Next: 1, Last: Infinity };
  const UNAVAILABLE =
    "This setting shows a passage of the corpus, or needs data that the site does not have. " +
    "Run the notebook to see it.";
  const isEqual = (a, b) => String(a) === String(b);

  async function loadRecording(url) {
    const script = Object.assign(document.createElement("script"), { src: url });
    await new Promise((onload, onerror) => {
      document.head.append(Object.assign(script, { onload, onerror }));
    });
    const bytes = Uint8Array.from(atob(script.recording), (character) => character.charCodeAt(0));
    script.remove();
    return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
  }

  class RecordedExplorer {
    constructor(root, recording) {
      Object.assign(this, recording, { root, frame: recording.frames[0], timer: null });
      this.settingNames = this.controls
        .map(({ name }) => name)
        .filter((name) => !(this.isStepper && name === "step"));
    }

    // Of the frames that have the requested values of `names`, return the closest to `requested`.
    // Another control keeps its value where that was recorded, or else returns to its default.
    findFrame(requested, names) {
      const defaults = this.frames[0].values;
      const requiredNames = this.settingNames.filter((name) => names.includes(name));
      let best = { frame: null, cost: Infinity };
      for (const frame of this.frames) {
        const changed = this.settingNames.filter((n) => !isEqual(frame.values[n], requested[n]));
        if (changed.some((name) => requiredNames.includes(name))) continue;
        const foreign = changed.filter((name) => !isEqual(frame.values[name], defaults[name]));
        const stepDistance = this.isStepper
          ? Math.abs(Math.min(requested.step, frame.maxima.step) - frame.values.step)
          : 0;
        const stepWeight = names.includes("step") ? 1e6 : 1;
        const cost = 1e12 * foreign.length + 1e4 * changed.length + stepWeight * stepDistance;
        if (cost < best.cost) best = { frame, cost };
      }
      return best.frame;
    }

    // A stepper that is on its last step stays on the last step when another control changes.
    getValues({ values, maxima }) {
      const isAtEnd = this.isStepper && values.step > 1 && values.step === maxima.step;
      return isAtEnd ? { ...values, step: Infinity } : values;
    }

    setValues(changes, base = this.getValues(this.frame)) {
      const requested = { ...base, ...changes };
      const frame = this.findFrame(requested, Object.keys(changes));
      if (!frame) return this.showFrame(this.frame, "That setting was not recorded.");
      const labels = this.controls
        .filter(({ name }) => this.settingNames.includes(name))
        .filter(({ name }) => !isEqual(frame.values[name], requested[name]))
        .map(({ label }) => label);
      const status = `This combination was not recorded. Back to the default: ${labels.join(", ")}.`;
      this.showFrame(frame, labels.length ? status : "");
    }

    applyPreset({ names, frame: index }) {
      const values = this.getValues(this.frames[index]);
      const changes = Object.fromEntries(names.map((name) => [name, values[name]]));
      if (this.isStepper && isEqual(names, ["step"])) return this.setValues(changes);
      const keptValues = this.kept.map((name) => [name, this.frame.values[name]]);
      this.setValues(changes, { ...values, ...Object.fromEntries(keptValues) });
    }

    moveStep(offset) {
      const { values, maxima } = this.frame;
      this.setValues({ step: Math.max(1, Math.min(values.step + offset, maxima.step)) });
    }

    setPlaying(isPlaying) {
      const isAtEnd = () => this.frame.values.step === this.frame.maxima.step;
      clearInterval(this.timer);
      if (isPlaying && isAtEnd()) this.moveStep(-Infinity);
      const advance = () => {
        this.moveStep(1);
        if (isAtEnd() || !this.root.checkVisibility()) this.setPlaying(false);
      };
      this.timer = isPlaying ? setInterval(advance, PLAY_INTERVAL) : null;
      const button = this.root.querySelector("[data-move=Play]");
      if (button) button.textContent = isPlaying ? "Pause" : "Play";
    }

    pressButton({ move, preset, action, reset }) {
      this.setPlaying(move === "Play" && !this.timer);
      if (move in STEP_OFFSETS) this.moveStep(STEP_OFFSETS[move]);
      if (preset) this.applyPreset(this.presets[preset]);
      if (action in this.frame.actions) this.setValues(this.frame.actions[action][1]);
      if (reset !== undefined) this.showFrame(this.frames[0], "");
    }

    showControl({ name, type, options }) {
      const value = this.frame.values[name];
      const label = this.root.querySelector(`.lm-control[data-name="${CSS.escape(name)}"]`);
      label.querySelectorAll("input, select, textarea").forEach((input, index) => {
        const inputValue = type === "span" ? value[index] : value;
        if (type === "slider") input.max = this.frame.maxima[name];
        input[{ toggle: "checked", menu: "selectedIndex" }[type] ?? "value"] = inputValue;
        if (type === "scale" || type === "span") input.ariaValueText = options[inputValue];
      });
      const readout = label.querySelector("output");
      const texts = [value].flat().map((each) => options?.[each] ?? String(each).replace("-", "−"));
      if (readout) readout.textContent = texts.join(" to ");
    }

    // The buttons are reused, so that the one in use keeps the keyboard focus.
    showActions() {
      const row = this.root.querySelector(".lm-actions");
      const { actions } = this.frame;
      for (const button of [...row.children].slice(actions.length)) button.remove();
      actions.forEach(([label, changes], index) => {
        const button = row.children[index] ?? row.appendChild(document.createElement("button"));
        const target = this.findFrame({ ...this.frame.values, ...changes }, Object.keys(changes));
        Object.assign(button, { type: "button", textContent: label });
        button.dataset.action = index;
        button.ariaDisabled = String(target?.picture === undefined);
      });
    }

    showFrame(frame, status) {
      this.frame = frame;
      for (const control of this.controls) this.showControl(control);
      this.showActions();
      this.root.querySelector(".lm-status").textContent = status;
      this.root.querySelector(".lm-picture").innerHTML =
        this.pictures[frame.picture] ?? `<p class="lm-unavailable">${UNAVAILABLE}</p>`;
      this.root.dispatchEvent(new Event("lm-frame", { bubbles: true }));
    }
  }

  function readValue(label, input) {
    if (input.type === "checkbox") return input.checked;
    if (input.tagName === "SELECT") return input.selectedIndex;
    if (!label.classList.contains("lm-span")) return input.valueAsNumber;
    const [low, high] = label.querySelectorAll("input");
    const limit = (input === low ? high : low).valueAsNumber;
    return input === low
      ? [Math.min(low.valueAsNumber, limit), limit]
      : [limit, Math.max(high.valueAsNumber, limit)];
  }

  for (const root of document.querySelectorAll(".lm-recorded")) {
    let loading = null;
    // Input that arrives while the frames load is applied afterwards, in order.
    async function useExplorer(callback = () => {}) {
      loading ??= loadRecording(root.dataset.frames).then((data) => new RecordedExplorer(root, data));
      const explorer = await loading.catch(() => null);
      if (explorer) return callback(explorer);
      loading = null;
      root.querySelector("form").reset();
      root.querySelector(".lm-status").textContent = "The frames could not be loaded. Try again.";
    }
    root.addEventListener("focusin", () => useExplorer());
    root.addEventListener("submit", (event) => event.preventDefault());
    root.addEventListener("input", ({ target }) => {
      const label = target.closest(".lm-control");
      const changes = { [label.dataset.name]: readValue(label, target) };
      useExplorer((explorer) => {
        explorer.setPlaying(false);
        explorer.setValues(changes);
      });
    });
    root.addEventListener("click", ({ target }) => {
      if (target.matches("button")) useExplorer((explorer) => explorer.pressButton(target.dataset));
    });
  }
}
