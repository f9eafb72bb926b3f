// The two clickable tables. Each tile asks the package's own type rule.
import * as tf from 'tensorcast/core';
import type { Fields } from '../link.js';
import { button, h } from '../ui/dom.js';
import { ENUM_NUMBERS } from './ops.js';

interface Tile {
  question: string;
  /** Absent for a refusal. */
  dtype?: string;
  reason: string;
  /** Whether the dtype is one that the operands did not have. */
  surprising?: boolean;
  /** The settings that try this tile. */
  fields: Fields;
}

function divisionTiles(): Tile[] {
  const pairs = [...tf.numericDTypes.map((dtype) => [dtype, dtype]), ['int32', 'float32'], ['int32', 'int64']];
  const tiles = (pairs as tf.DType[][]).map(([xDtype, yDtype]) => {
    const verdict = tf.explain('divide', xDtype, yDtype);
    return {
      ...verdict,
      question: xDtype === yDtype ? xDtype : `${xDtype} ÷ ${yDtype}`,
      surprising: verdict.dtype !== undefined && verdict.dtype !== xDtype,
      fields: { op: 'divide', xDtype, yDtype },
    };
  });
  const place = (tile: Tile) => (tile.surprising ? 0 : tile.dtype ? 1 : 2);
  const bits = (tile: Tile) => (tile.dtype ? Number(tile.question.replace(/\D/g, '')) : 0);
  return tiles.sort((a, b) => place(a) - place(b) || bits(a) - bits(b));
}

function onesLikeTiles(): Tile[] {
  return ENUM_NUMBERS.map((number) => {
    const verdict = tf.explain('onesLike', 'int32', number);
    return {
      ...verdict,
      reason: verdict.error ?? verdict.reason,
      question: verdict.dtype ? String(number) : `${number} (${tf.asDType(number)})`,
      fields: { op: 'onesLike', target: String(number) },
    };
  });
}

export interface Tables {
  elements: HTMLElement[];
  /** Marks the tile, if any, that `fields` describe. */
  mark(fields: Fields): void;
}

export function createTables(pick: (fields: Fields) => void): Tables {
  const buttons = new Map<HTMLElement, Fields>();

  function tileButton({ question, dtype, reason, surprising, fields }: Tile): HTMLElement {
    const label = h('span', {}, h('span', {}, dtype ? `${question} →` : question), ' ', h('b', {}, dtype ?? 'refused'));
    const tone = surprising ? 'surprising' : dtype ? 'plain' : 'refused';
    const element = button(label, () => pick(fields), { class: `tile ${tone}`, title: reason });
    buttons.set(element, fields);
    return h('li', {}, element);
  }

  const section = (id: string, title: string, lede: string, tiles: Tile[]) =>
    h(
      'section',
      { id },
      h('h2', {}, title),
      h('p', { class: 'muted' }, lede),
      h('ul', { class: 'tiles' }, ...tiles.map(tileButton)),
    );

  return {
    elements: [
      section(
        'division',
        'What divide gives',
        'Each tile divides two tensors of one dtype; two different dtypes are never promoted. Pick a tile to try it above.',
        divisionTiles(),
      ),
      section(
        'ones-like',
        'onesLike for every enum number',
        'TensorFlow numbers its dtypes, and onesLike(x, 5) asks for number 5. Pick a tile to try it above.',
        onesLikeTiles(),
      ),
    ],
    mark(current) {
      for (const [element, fields] of buttons) {
        element.ariaCurrent = Object.keys(fields).every((name) => current[name] === fields[name]) ? 'true' : null;
      }
    },
  };
}
