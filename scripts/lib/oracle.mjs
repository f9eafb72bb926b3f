import { join } from 'node:path';
import { condaEnvironment } from './conda.mjs';
import { root, run, stop } from './shell.mjs';

const PACKAGES = ['python=3.12', 'tensorflow-cpu=2.19.1', 'safetensors=0.8', 'onnx=1.20'];

/**
 * Runs one of the project's Python scripts with TensorFlow, which is installed at first use.
 * @param {string} script
 * @param {string[]} args
 */
export function runWithTensorFlow(script, args) {
  const prefix =
    condaEnvironment('oracle', PACKAGES) ?? stop('This needs micromamba, mamba or conda, to install TensorFlow.');
  run(join(prefix, 'bin/python'), [join(root, script), ...args], {
    env: { TF_CPP_MIN_LOG_LEVEL: '2', ...process.env },
  });
}
