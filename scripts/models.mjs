// Regenerates what the model support takes from TensorFlow. See tests/models/README.md.
import { runWithTensorFlow } from './lib/oracle.mjs';
import { runTool, stop } from './lib/shell.mjs';
import { writeOpList } from './models/op-list.mjs';

const [task, ...args] = process.argv.slice(2);

if (task === 'cases') runWithTensorFlow('tests/models/generator/generate.py', args);
else if (task === 'networks') runWithTensorFlow('tests/models/generator/networks.py', args);
else if (task === 'docs') await writeOpList();
else if (task === 'registry') {
  runWithTensorFlow('scripts/models/registry.py', args);
  runTool('biome', ['format', '--write', 'src/js/models/frontends/tensorflow/converters/registry.ts']);
} else stop('Usage: node scripts/models.mjs cases | networks | registry | docs');
