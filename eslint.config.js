import js from '@eslint/js';
import globals from 'globals';

export default [
  { ignores: ['build*/'] },
  js.configs.recommended,
  { rules: { curly: 'error', eqeqeq: 'error', 'no-var': 'error', 'prefer-const': 'error' } },
  {
    files: ['web/**'],
    languageOptions: { globals: globals.browser },
    rules: {
      // Text from a model must never become markup or code.
      'no-eval': 'error',
      'no-new-func': 'error',
      'no-restricted-properties': [
        'error',
        { property: 'innerHTML' },
        { property: 'outerHTML' },
        { property: 'insertAdjacentHTML' },
      ],
    },
  },
  // Tests and benchmarks run in Node and pass functions to the page.
  { ignores: ['web/**'], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
];
