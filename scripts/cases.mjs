// Regenerates the conformance cases with TensorFlow. See tests/conformance/README.md.
import { join } from 'node:path';
import { condaEnvironment } from './lib/conda.mjs';
import { root, run, stop } from './lib/shell.mjs';

const PACKAGES = ['python=3.12', 'tensorflow-cpu=2.19.1', 'safetensors=0.8', 'onnx=1.20'];

const prefix =
  condaEnvironment('oracle', PACKAGES) ?? stop('The cases need micromamba, mamba or conda, to install TensorFlow.');
run(join(prefix, 'bin/python'), [join(root, 'tests/conformance/oracle/generate.py'), ...process.argv.slice(2)], {
  env: { TF_CPP_MIN_LOG_LEVEL: '2', ...process.env },
});
