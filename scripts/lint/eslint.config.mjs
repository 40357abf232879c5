import js from '@eslint/js';
import globals from 'globals';

export default [
  { ignores: ['build*/', 'out/'] },
  js.configs.recommended,
  { rules: { eqeqeq: 'error', 'no-var': 'error', 'prefer-const': 'error' } },
  // A .mjs file runs in Node and a .js file in a page. Tests also hand functions to a page.
  { files: ['**/*.mjs'], languageOptions: { globals: globals.nodeBuiltin } },
  { files: ['**/*.js', 'tests/**/*.mjs'], languageOptions: { globals: globals.browser } },
];
