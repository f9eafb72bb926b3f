// Regenerates the conformance cases with TensorFlow. See tests/conformance/README.md.
import { runWithTensorFlow } from './lib/oracle.mjs';

runWithTensorFlow('tests/conformance/oracle/generate.py', process.argv.slice(2));
