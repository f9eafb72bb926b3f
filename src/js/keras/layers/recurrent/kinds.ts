// The recurrent layers that make their own cells.

import * as field from '../../base/fields.js';
import type { Layer } from '../../base/layer.js';
import type { LayerOptions } from '../../base/layer-options.js';
import type { DataFormat } from '../../base/shapes.js';
import type { WindowSize } from '../windows.js';
import {
  ConvLSTMCell,
  convLstmFields,
  GRU_CELL,
  GRUCell,
  LSTM_CELL,
  LSTMCell,
  SIMPLE_CELL,
  SimpleRNNCell,
} from './cells.js';
import { RECURRENT, Recurrent } from './rnn.js';

const SIMPLE_FIELDS = { ...SIMPLE_CELL, ...RECURRENT };

/** A dense layer of `units` outputs that also reads its output of the step before. */
export class SimpleRNN extends Recurrent<typeof SIMPLE_FIELDS> {
  readonly cell: SimpleRNNCell = new SimpleRNNCell(this.config.units, this.cellOptions(SIMPLE_CELL));

  constructor(units: number, options?: LayerOptions<typeof SIMPLE_FIELDS>) {
    super('SimpleRNN', SIMPLE_FIELDS, options, { units });
  }
}

const LSTM_FIELDS = { ...LSTM_CELL, ...RECURRENT };

/** Long short-term memory, of Hochreiter and Schmidhuber (1997), with `units` outputs. */
export class LSTM extends Recurrent<typeof LSTM_FIELDS> {
  readonly cell: LSTMCell = new LSTMCell(this.config.units, this.cellOptions(LSTM_CELL));

  constructor(units: number, options?: LayerOptions<typeof LSTM_FIELDS>) {
    super('LSTM', LSTM_FIELDS, options, { units });
  }
}

const GRU_FIELDS = { ...GRU_CELL, ...RECURRENT };

/** The gated recurrent unit of Cho and others (2014), with `units` outputs. */
export class GRU extends Recurrent<typeof GRU_FIELDS> {
  readonly cell: GRUCell = new GRUCell(this.config.units, this.cellOptions(GRU_CELL));

  constructor(units: number, options?: LayerOptions<typeof GRU_FIELDS>) {
    super('GRU', GRU_FIELDS, options, { units });
  }
}

/** Its input and states keep their channels last. */
const convolutionalFields = (rank: number) => ({
  ...convLstmFields(rank),
  dataFormat: field.choice<DataFormat>('channels_last'),
  ...RECURRENT,
});

/** Options of a convolutional LSTM. */
export type ConvLSTMOptions = LayerOptions<ReturnType<typeof convolutionalFields>>;

abstract class ConvLSTM extends Recurrent<ReturnType<typeof convolutionalFields>> {
  readonly cell: Layer;

  /** @internal */
  constructor(rank: number, filters: unknown, kernelSize: unknown, options: unknown) {
    super(`ConvLSTM${rank}D`, convolutionalFields(rank), options, { filters, kernelSize });
    this.cell = new ConvLSTMCell('ConvLSTMCell', convLstmFields(rank), this.cellOptions(convLstmFields(rank)));
  }
}

/** An `LSTM` over a sequence of sequences, whose products are convolutions. */
export class ConvLSTM1D extends ConvLSTM {
  constructor(filters: number, kernelSize: WindowSize, options?: ConvLSTMOptions) {
    super(1, filters, kernelSize, options);
  }
}

/** An `LSTM` over a sequence of images, whose products are convolutions. */
export class ConvLSTM2D extends ConvLSTM {
  constructor(filters: number, kernelSize: WindowSize, options?: ConvLSTMOptions) {
    super(2, filters, kernelSize, options);
  }
}

/** An `LSTM` over a sequence of volumes, whose products are convolutions. */
export class ConvLSTM3D extends ConvLSTM {
  constructor(filters: number, kernelSize: WindowSize, options?: ConvLSTMOptions) {
    super(3, filters, kernelSize, options);
  }
}
