const tf = require('tensorcast');

import('./job.js').then(({ job }) => console.log(job(tf)));
