// What shrinking did to a model: first to its outputs, and then to its layers.
import { formatShape } from '../../runtime/errors.js';
import type { ComparedOutput, Measuring, ModelConversion } from '../../shrink/index.js';
import { plural } from '../../shrink/weights/wording.js';
import { ERROR_HEADINGS, errorCells, errorNote } from './error-report.js';
import { formatTable } from './terminal.js';

function noteOn({ dtype, error, different, otherShape, topClassAgreement }: ComparedOutput): string {
  if (otherShape) return `the other has shape ${formatShape(otherShape)}`;
  if (!dtype.includes('float')) return `${different} differ`;
  const agreement =
    topClassAgreement !== undefined && `the top class agrees in ${(100 * topClassAgreement).toFixed(1)}%`;
  return [agreement, errorNote(error)].filter(Boolean).join('; ');
}

export function outputLines(outputs: readonly ComparedOutput[]): string[] {
  const rows = outputs.map((row) => [
    row.name,
    row.dtype,
    formatShape(row.shape),
    ...errorCells(row.error),
    noteOn(row),
  ]);
  return formatTable(['output', 'dtype', 'shape', ...ERROR_HEADINGS, ''], 3, rows);
}

function sampleLines({ source, guiding, measuring, madeUp, floorDb, heldChoices }: Measuring): string[] {
  const samples = plural(measuring, source === 'calibration' ? 'calibration sample' : 'made-up sample');
  return [
    `Measured on ${samples}${guiding > 0 ? `; ${guiding} more guided the rounding` : ''}.`,
    ...(madeUp.length > 0 ? [`Made up: ${madeUp.join(', ')}. For figures on real inputs, pass --calibration.`] : []),
    ...(heldChoices
      ? ['Choices such as an argmax were held as the original made them, and their scores were measured.']
      : []),
    ...(floorDb === undefined
      ? []
      : [`The floor is ${floorDb} dB${source === 'made up' ? ', with the margin for made-up inputs' : ''}.`]),
  ];
}

/** The lines that come before the table of tensors. */
export function measuredLines({ outputs, measured, kept }: ModelConversion, notes: readonly string[]): string[] {
  const rows = kept.map(({ layer, weight, dtype, reason }) => [layer, weight, dtype, reason]);
  return [
    ...(measured
      ? [...outputLines(outputs), '', ...sampleLines(measured), ...notes]
      : ['The outputs were not measured.']),
    ...(kept.length > 0
      ? [
          '',
          `${plural(kept.length, 'layer')} stayed wider:`,
          ...formatTable(['layer', 'weight', 'dtype', 'why'], 3, rows),
        ]
      : []),
    '',
  ];
}
