// ESLint's recommended rules, for scripts that Node.js runs.

'use strict';

const js = require('@eslint/js');
const globals = require('globals');

module.exports = [
  js.configs.recommended,
  { languageOptions: { sourceType: 'commonjs', globals: globals.node } },
  { files: ['clients/node/**', 'test/guards/**'], languageOptions: { sourceType: 'module' } },
];
