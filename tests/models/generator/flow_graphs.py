"""Graphs with branches, loops, lists, variables and tables, in TensorFlow 1's style and in TensorFlow 2's."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import tensorflow as tf
from record import Case, graph_case, v1

raw = tf.raw_ops
T = tf.Tensor


def branches(x: T, n: T) -> Any:
    # The inner branch that is not taken would fail, as its index is out of range.
    inner = lambda: tf.cond(n > 50, lambda: tf.gather(x, n), lambda: x[0] + 1)  # noqa: E731
    return tf.cond(n > 0, inner, lambda: -x[1]), tf.cond(n < 0, lambda: 1.0, lambda: 2.0)


def cases(x: T, n: T) -> Any:
    return [tf.switch_case(index, [lambda: x + 1, lambda: x * 2, lambda: tf.zeros([1])]) for index in (n - 3, n - 2, n, -n)]


def nested_loops(x: T, n: T) -> Any:
    def outer(i: T, total: T) -> Any:
        inner = lambda j, y: (j + 1, tf.cond(tf.equal(j % 2, 0), lambda: y + tf.reduce_sum(x), lambda: y * 0.5))  # noqa: E731
        return i + 1, tf.while_loop(lambda j, _: j <= i, inner, (0, total), (tf.TensorShape([]), tf.TensorShape(None)))[1]

    return tf.while_loop(lambda i, _: i < n, outer, (0, 1.0), (tf.TensorShape(None), tf.TensorShape(None)))


def loop_in_branch(x: T, n: T) -> Any:
    swap = lambda: tf.while_loop(lambda i, *_: i < n, lambda i, a, b: (i + 1, b, a), (0, x, -x))[1]  # noqa: E731
    return tf.cond(n > 0, swap, lambda: x), tf.cond(n < 0, swap, lambda: x * 3)


def growing(x: T, n: T) -> Any:
    shapes = (tf.TensorShape([]), tf.TensorShape(None))
    return [tf.while_loop(lambda i, _, end=end: i < end, lambda i, y: (i + 1, tf.concat([y, y], 0)), (0, x), shapes)[1] for end in (n, 0)]


def scanned(x: T, _: T) -> Any:
    return tf.scan(lambda total, row: total * 0.5 + row, x, reverse=True), tf.map_fn(tf.square, x)


def arrays(x: T, n: T) -> Any:
    array = tf.TensorArray(tf.float32, 1, dynamic_size=True, clear_after_read=False, infer_shape=False)
    array = array.write(0, x).write(1, x[:2]).write(2, x * 2)
    scattered = tf.TensorArray(tf.float32, n, element_shape=[], clear_after_read=False).scatter([2, 0], x[:2])
    return array.size(), array.read(1), array.concat(), array.gather([2, 0]), scattered.stack()


def asserted(x: T, n: T) -> Any:
    with tf.control_dependencies([tf.debugging.assert_positive(n, "n must be positive")]):
        return tf.identity(x)


def stateful(x: T, n: T) -> Any:
    """Assigns in a branch and in a loop, and reads in between."""
    handle = raw.VarHandleOp(dtype=tf.float32, shape=None, shared_name="total")

    def read(after: Any) -> T:
        with tf.control_dependencies(tf.nest.flatten(after)):
            return raw.ReadVariableOp(resource=handle, dtype=tf.float32)

    def add(result: Any, after: Any = ()) -> T:
        with tf.control_dependencies(tf.nest.flatten(after)), tf.control_dependencies([raw.AssignAddVariableOp(resource=handle, value=x)]):
            return tf.identity(result)

    first = read(raw.AssignVariableOp(resource=handle, value=x))
    with tf.control_dependencies([first]):
        second = read(tf.cond(n > 0, lambda: add(1), lambda: 0))
    with tf.control_dependencies([second]):
        third = read([tf.cond(n < 0, lambda: add(1), lambda: 0), tf.switch_case(n, [lambda: add(1), lambda: 0])])
    with tf.control_dependencies([third]):
        return first, second, third, read(tf.while_loop(lambda i: i < n, lambda i: (add(i + 1, i),), (0,)))


def references(x: T, _: T) -> Any:
    results = []
    for declare in (raw.VariableV2, raw.Variable):
        variable = declare(shape=[4], dtype=tf.float32)
        before = raw.IsVariableInitialized(ref=variable)
        with tf.control_dependencies([before]):
            results += [before, raw.AssignSub(ref=raw.AssignAdd(ref=raw.Assign(ref=variable, value=x), value=x), value=tf.ones(4))]
    return results


def references_in_frames(x: T, n: T) -> Any:
    variable = raw.VariableV2(shape=[4], dtype=tf.float32)

    def add(i: T) -> T:
        with tf.control_dependencies([i]), tf.control_dependencies([raw.AssignAdd(ref=variable, value=x)]):
            return i + 1

    with tf.control_dependencies([raw.Assign(ref=variable, value=x)]):
        count = tf.while_loop(lambda i: i < n, lambda i: (add(i),), (0,), parallel_iterations=1)[0]
    count = tf.cond(count > 0, lambda: add(count), lambda: count)
    with tf.control_dependencies([count]):
        return tf.identity(variable)


def resources(x: T, n: T) -> Any:
    handle = raw.VarHandleOp(dtype=tf.float32, shape=[4], shared_name="weights")
    with tf.control_dependencies([raw.AssignVariableOp(resource=handle, value=x)]):
        steps = [raw.AssignSubVariableOp(resource=handle, value=tf.ones(4)), raw.DisableCopyOnRead(resource=handle)]
    with tf.control_dependencies([tf.group(steps)]):
        gathered = raw.ResourceGather(resource=handle, indices=[n, 0], dtype=tf.float32)
        return (
            gathered,
            raw.ResourceGatherNd(resource=handle, indices=[[1]], dtype=tf.float32),
            raw.VarIsInitializedOp(resource=handle),
            raw.VariableShape(input=handle),
        )


def lists(x: T, n: T) -> Any:
    kind = {"element_dtype": tf.float32}
    items = raw.TensorListFromTensor(tensor=x, element_shape=tf.zeros([0], tf.int32))
    longer = raw.TensorListPushBack(input_handle=items, tensor=9.0)
    changed = raw.TensorListSetItem(input_handle=longer, index=n, item=-1.0)
    shorter, last = raw.TensorListPopBack(input_handle=changed, element_shape=-1, **kind)
    reserved = raw.TensorListSetItem(input_handle=raw.TensorListReserve(element_shape=[-1], num_elements=n, **kind), index=1, item=x)
    empty = raw.EmptyTensorList(element_shape=[2], max_num_elements=-1, **kind)
    stacks = [raw.TensorListStack(input_handle=each, element_shape=-1, **kind) for each in (items, longer, shorter, reserved, empty)]
    picked = raw.TensorListGather(input_handle=changed, indices=[4, 3], element_shape=-1, **kind)
    return (
        *stacks,
        last,
        picked,
        raw.TensorListLength(input_handle=changed),
        raw.TensorListGetItem(input_handle=items, index=n, element_shape=-1, **kind),
    )


def printed(x: T, _: T) -> Any:
    array = raw.TensorArrayV3(size=1, dtype=tf.float32)
    with tf.control_dependencies([tf.print("", tf.zeros([0]), end=""), raw.TensorArrayCloseV3(handle=array.handle)]):
        return raw.Print(input=x, data=[x], first_n=0)


def list_arithmetic(x: T, n: T) -> Any:
    items = raw.TensorListScatterV2(tensor=x, indices=[3, 0, 1, 2], element_shape=-1, num_elements=-1)
    total = tf.add_n([items, raw.ZerosLike(x=items), items])
    longer = raw.TensorListScatterIntoExistingList(input_handle=total, tensor=x[:1], indices=[n + 1])
    return raw.TensorListStack(input_handle=longer, element_shape=-1, element_dtype=tf.float32)


def lists_in_arrays(x: T, n: T) -> Any:
    items = [raw.TensorListFromTensor(tensor=x * scale, element_shape=-1) for scale in (1, 2, 3)]
    picked = [tf.unstack(tf.stack(items), 3)[1], tf.reshape(tf.stack(items), [1, 3])[0, n - 1], tf.reshape(items[0], [1])[0]]
    return [raw.TensorListStack(input_handle=each, element_shape=-1, element_dtype=tf.float32) for each in picked]


def merged_after_dead(x: T, n: T) -> Any:
    """A control edge from a branch that is not taken does not stop a Merge."""
    untaken, taken = raw.Switch(data=x, pred=n > 0)
    with tf.control_dependencies([tf.identity(untaken)]):
        return raw.Merge(inputs=[untaken, taken])


def table(_: T, n: T) -> Any:
    handle = raw.HashTableV2(key_dtype=tf.int32, value_dtype=tf.string, shared_name="names")
    with tf.control_dependencies([raw.InitializeTableV2(table_handle=handle, keys=[3, 8], values=["three", "eight"])]):
        return raw.LookupTableFindV2(table_handle=handle, keys=[8, n, 0], default_value="?"), raw.LookupTableSizeV2(table_handle=handle)


def calls(x: T, n: T) -> Any:
    inner = tf.function(lambda y: (tf.math.top_k(y, 2).indices, y * 2))
    return tf.function(lambda y: inner(inner(y)[1] + tf.cast(n, tf.float32)))(x), tf.function(stateful)(x, n)


def generate(rng: np.random.Generator) -> Iterator[Case]:
    x, n = rng.normal(size=4).astype(np.float32), np.int32(3)

    def run(style: str, *builds: Callable[..., Any]) -> Iterator[Case]:
        for build in builds:
            for shapes in ("known", "unknown"):
                yield graph_case(f"{style}/{build.__name__}", build, [x, n], shapes)

    for style, switch in (("frames", v1.disable_control_flow_v2), ("functions", v1.enable_control_flow_v2)):
        switch()
        yield from run(style, branches, cases, nested_loops, loop_in_branch, growing, scanned, arrays, asserted, stateful)
        yield graph_case(f"{style}/asserted, and false", asserted, [x, -n], refused=True)
        yield graph_case(f"{style}/branches, out of range", branches, [x, 20 * n], refused=True)
        if style == "frames":
            yield from run(style, references_in_frames)
    yield from run("plain", references, resources, printed, lists, list_arithmetic, lists_in_arrays, merged_after_dead, table, calls)
    yield graph_case("plain/not finite", lambda y: tf.debugging.check_numerics(y / 0, "y"), [x], refused=True)
    yield graph_case("plain/wrong shape", lambda y: tf.ensure_shape(y, [5]), [x], "rank", refused=True)
    yield graph_case("plain/uninitialized", lambda y: y + raw.VariableV2(shape=[], dtype=tf.float32), [x], refused=True)
