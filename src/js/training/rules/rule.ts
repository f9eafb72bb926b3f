import type { Attributes, AttributesOf } from '../../graph/dispatch/attributes.js';
import type { Application, Value } from '../../graph/dispatch/bind.js';
import type { OpName } from '../../runtime/core/op-table.js';

/** A use of an op, with the gradient of each result that has one. */
export interface Call<Given = Attributes> extends Omit<Application, 'attributes'> {
  readonly attributes: Given;
  readonly gradients: readonly (Value | undefined)[];
}

/** Works out one input's gradient, and is called only if that is wanted. */
export type Partial = () => Value | undefined;

/**
 * Gives a partial for each input that has a gradient. `g` is the gradient of the first result. Rules use only ops, so
 * they can be differentiated in turn, and they assume no static shape. As in TensorFlow, the gradient of a complex
 * value is that of its real part plus i times that of its imaginary part.
 */
export type Rule<Given = Attributes> = (g: Value, call: Call<Given>) => readonly (Partial | undefined)[];

/** Rules by the names of the core's ops. */
export type Rules = { [Name in OpName]?: Rule<AttributesOf<Name>> };
