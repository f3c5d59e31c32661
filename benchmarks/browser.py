"""From a key to the new picture, in real JupyterLab: python -m benchmarks.browser [NUMBER ...]

Each slider, menu and text box gets four key presses. The clock runs in the page, from
the key's event to the first frame after the picture has changed and its images are decoded.
"""

import statistics
import sys

from playwright.sync_api import Locator

from tools.browser import open_lesson, run_all
from tools.lessons import LESSONS

_WATCH = """box => {
    window.waited = new Promise(resolve => {
        let start;
        addEventListener("keydown", key => { start = key.timeStamp }, {capture: true, once: true});
        new MutationObserver(async (_, observer) => {
            observer.disconnect();
            await Promise.allSettled([...box.querySelectorAll("img")].map(image => image.decode()));
            requestAnimationFrame(() => resolve(performance.now() - start));
        }).observe(box.lastElementChild, {childList: true, subtree: true});
        setTimeout(() => resolve(null), 1000);  // the key left the picture as it was
    });
}"""


def measure_latency_ms(box: Locator, control: Locator, keys: list[str]) -> list[float]:
    times = []
    for key in keys:
        control.focus()
        box.evaluate(_WATCH)
        box.page.keyboard.press(key)
        times.append(box.page.evaluate("window.waited"))
    return [time for time in times if time]


def main(numbers: list[str]) -> None:
    print("| Lesson | Explorer | Slowest control, median ms |\n|---|---|--:|")
    for lesson in LESSONS:
        if numbers and lesson.name.split("_")[0] not in numbers:
            continue
        with open_lesson(lesson) as page:
            run_all(page)
            for box in page.locator(".lm-explorer:not(:has(.lm-explorer))").all():
                box.scroll_into_view_if_needed()
                trials = [
                    measure_latency_ms(box, control, keys)
                    for selector, keys in [
                        ("[role=slider]", ["ArrowRight", "ArrowLeft"] * 2),
                        ("select", ["ArrowDown", "ArrowUp"] * 2),
                        ("input[type=text], textarea", ["a", "Backspace"] * 2),
                    ]
                    for control in box.locator(selector).all()
                ]
                if medians := [statistics.median(times) for times in trials if times]:
                    title = box.inner_text().strip().splitlines()[0]
                    print(
                        f"| {lesson.name.split('_')[0]} | {title} | {max(medians):.0f} |",
                        flush=True,
                    )


if __name__ == "__main__":
    main(sys.argv[1:])
