// Regenerates cases with TensorFlow. See the READMEs of tests/conformance, tests/functions and tests/keras.
import { runWithTensorFlow } from './lib/oracle.mjs';

const args = process.argv.slice(2);
if (args[0] === 'functions') runWithTensorFlow('tests/functions/generator/generate.py', args.slice(1));
else if (args[0] === 'training') runWithTensorFlow('tests/training/generator/generate.py', []);
else if (args[0] === 'keras') runWithTensorFlow('tests/keras/generator/generate.py', args.slice(1));
else if (args[0] === 'hdf5') runWithTensorFlow('tests/keras/generator/hdf5_files.py', []);
else runWithTensorFlow('tests/conformance/oracle/generate.py', args);
