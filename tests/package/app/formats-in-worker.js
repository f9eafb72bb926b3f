import './formats-here.js';

new Worker(new URL('./formats-here.js', import.meta.url), { type: 'module' });
