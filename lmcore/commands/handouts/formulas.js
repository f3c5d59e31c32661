// Runs in QuickJS when the site is built. `readComponent(path)` returns a MathJax component's source.
globalThis.global = globalThis;
globalThis.console = { log() {}, warn() {}, error() {} };
globalThis.MathJax = {
  loader: {
    paths: { mathjax: "." },
    load: ["adaptors/liteDOM", "input/tex-full", "output/svg"],
    require: (path) => (0, eval)(readComponent(path)),
  },
  tex: {
    packages: { "[-]": ["noerrors", "noundefined"] },
    inlineMath: [["$", "$"], ["\\(", "\\)"]],
    formatError(_, error) {
      throw Error(error.message);
    },
  },
  svg: { fontCache: "global" },
  startup: { typeset: false },
};

// Forget the previous page's macros, labels and glyphs.
function startPage() {
  MathJax.startup.getComponents();
  MathJax.startup.makeMethods();
}

async function typesetText(text, fontCache) {
  const { adaptor, input, output, toMML } = MathJax.startup;
  output.options.fontCache = fontCache;
  const parts = [];
  let offset = 0;
  for (const { math, display, start, end } of input[0].findMath([text])) {
    parts.push({ text: text.slice(offset, start.n) });
    offset = end.n;
    if (display === null && /^[$\\]$/.test(math)) {
      parts.push({ text: math });
      continue;
    }
    try {
      const container = await MathJax.tex2svgPromise(math, { display: Boolean(display) });
      parts.push({ svg: adaptor.outerHTML(container), mathml: toMML(output.math.root) });
    } catch (error) {
      parts.push({ text: text.slice(start.n, end.n), error: error.message });
    }
  }
  return [...parts, { text: text.slice(offset) }];
}

// QuickJS cannot return a promise to Python, which reads `result` once the pending jobs have run.
function startTypesetting(text, fontCache) {
  globalThis.result = null;
  typesetText(text, fontCache).then((parts) => (globalThis.result = JSON.stringify(parts)));
}

function getGlyphs() {
  return MathJax.startup.adaptor.outerHTML(MathJax.startup.output.fontCache.getCache());
}

function getStyleSheet() {
  return MathJax.startup.adaptor.textContent(MathJax.svgStylesheet());
}
