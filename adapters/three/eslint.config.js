import js from "@eslint/js";
import globals from "globals";

export default [
  js.configs.recommended,
  { languageOptions: { globals: globals.browser } },
  // What webpack 4 can parse.
  { files: ["fadescope*.js"], languageOptions: { ecmaVersion: 2019, globals: { globalThis: "readonly" } } },
  { files: ["example/serve.js", "tests/*.js"], languageOptions: { globals: globals.node } },
];
