import { readFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { announce, root, runTool, stop } from './shell.mjs';

/** Declares `Symbol.dispose` for projects whose own `lib` does not. */
const PREAMBLE = '/// <reference lib="esnext.disposable" />\n';

/** The module augmentation in src/js/api/method-types.ts, which API Extractor drops. */
const METHODS = '\ndeclare interface Typed extends Methods {}\n';

/**
 * Runs API Extractor over tsc's output. With a `report` mode it also checks or rewrites the committed API report.
 * @param {'check' | 'update'} [report]
 * @param {string} [entry] its path in src/js, without an extension
 */
export async function extractApi(report, entry = 'index') {
  const { Extractor, ExtractorConfig } = await import('@microsoft/api-extractor');
  const silent = { logLevel: /** @type {import('@microsoft/api-extractor').ExtractorLogLevel} */ ('none') };
  const config = ExtractorConfig.prepare({
    configObject: {
      projectFolder: root,
      mainEntryPointFilePath: `build/types/${entry}.d.ts`,
      compiler: { tsconfigFilePath: 'tsconfig.json' },
      newlineKind: 'lf',
      dtsRollup: { enabled: true, untrimmedFilePath: 'build/rollup.d.ts' },
      apiReport: {
        enabled: Boolean(report),
        reportFolder: 'tests/package',
        reportTempFolder: 'build',
        reportFileName: 'tensorcast',
      },
      messages: { extractorMessageReporting: { default: silent }, tsdocMessageReporting: { default: silent } },
    },
    configObjectFullPath: undefined,
    packageJsonFullPath: join(root, 'package.json'),
  });
  const { succeeded, apiReportChanged } = Extractor.invoke(config, {
    localBuild: report !== 'check',
    messageCallback: (message) => {
      message.handled = message.logLevel !== 'error' && message.logLevel !== 'warning';
    },
  });
  if (report === 'check' && apiReportChanged) {
    stop('The public API has changed. If that is meant, run `npm run lint -- --fix` and commit the new report.');
  }
  if (!succeeded) stop('API Extractor failed.');
}

/** Checks the types, and writes the package's declarations as one file for each entry and module system. */
export async function writeDeclarations() {
  announce('Checking types');
  runTool('tsc', [], { stdio: ['ignore', 2, 2] });
  // The worker's tensors are the main entry's, so its types are imported from there and not copied.
  const declared = readFileSync(join(root, 'build/types/entries/worker.d.ts'), 'utf8');
  const worker = PREAMBLE + declared.replace("import '../api/methods.js';\n", '');
  writeFileSync(join(root, 'dist/worker.d.ts'), worker.replace('../index.js', './index.js'));
  writeFileSync(join(root, 'dist/worker.d.cts'), worker.replace('../index.js', './index.cjs'));
  for (const entry of ['index', 'entries/core', 'entries/threads']) {
    await extractApi(undefined, entry);
    const declarations = PREAMBLE + readFileSync(join(root, 'build/rollup.d.ts'), 'utf8') + METHODS;
    for (const ending of ['.d.ts', '.d.cts']) writeFileSync(join(root, 'dist', basename(entry) + ending), declarations);
  }
}
