import js from '@eslint/js';
import {defineConfig} from 'eslint/config';
import globals from 'globals';
import {readdirSync, readFileSync} from 'node:fs';
import typescript from 'typescript-eslint';

// A page's scripts are joined into one, so each may use what the others declare.
const pageNames = readdirSync('pages')
                      .filter((name) => name.endsWith('.js'))
                      .map((name) => readFileSync(`pages/${name}`, 'utf8'))
                      .flatMap((text) => [...text.matchAll(/^(function|const|let|class) (\w+)/gm)])
                      .map(([, kind, name]) => [name, kind === 'let' ? 'writable' : 'readonly']);

export default defineConfig(
    {ignores: ['out']},
    js.configs.recommended,
    {files: ['**/*.mjs'], languageOptions: {globals: globals.node}},
    {
      files: ['src/*.ts'],
      extends: [typescript.configs.strictTypeChecked],
      languageOptions: {parserOptions: {projectService: true}},
    },
    {
      files: ['pages/*.js', 'page_tests/*.js'],
      languageOptions: {
        sourceType: 'script',
        globals: {...globals.browser, ...Object.fromEntries(pageNames)},
      },
      rules: {
        'no-redeclare': ['error', {builtinGlobals: false}],
        'no-unused-vars': ['error', {vars: 'local'}],
      },
    },
);
