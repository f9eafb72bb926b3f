import { APPS, fetchedSize } from '../../scripts/lib/budgets.mjs';
import { byteSize, table, verdict } from '../lib/format.mjs';

const EVERYTHING = { title: 'The whole package, before any model', budget: 0, code: "export * from 'tensorcast'" };

/** @type {import('../lib/suite.js').Suite} */
export async function run() {
  const apps = await Promise.all(
    [...APPS, EVERYTHING].map(async (app) => ({ ...app, size: await fetchedSize(app.code) })),
  );
  const targets = apps.flatMap(({ title, budget, size }) =>
    budget ? [[title, verdict(byteSize(budget), size < budget)]] : [],
  );
  const sizes = apps.map(({ title, size }) => [title, byteSize(size)]);
  return {
    sections: { size: table(['Application', 'Gzipped'], sizes) },
    details: table(['Application', 'Budget'], targets),
  };
}
