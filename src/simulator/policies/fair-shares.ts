/** Fair's steady and instantaneous shares. Demand plays no part in them. */
import { divideByWeight } from '../../model/shares.js';
import type { PolicyContext } from '../policy.js';
import { rootOf, type SimApp, type SimQueue } from '../state.js';
import { at, dominantShare, mapVector, type Vector } from '../vector.js';
import { resolvePortion, wholeAmount } from './portions.js';

function isActive(queue: SimQueue): boolean {
  return queue.apps.size > 0 || queue.children.some(isActive);
}

export class FairShares {
  readonly #context: PolicyContext;
  readonly #none: Vector;
  readonly #minimums = new Map<SimQueue, Vector>();
  #shares: Map<SimQueue, Vector> | undefined;

  /** Also sets each queue's own maximum, and its steady share as its guarantee. */
  constructor(context: PolicyContext) {
    this.#context = context;
    const {
      partition: { name, total, queues },
      dimensions,
    } = context;
    this.#none = mapVector(total, () => 0);
    for (const queue of queues.values()) {
      this.#minimums.set(
        queue,
        mapVector(resolvePortion(queue.spec.minimum[name], total, this.#none, dimensions), wholeAmount),
      );
      const own = resolvePortion(queue.spec.maximum[name], total, total, dimensions);
      queue.maximum = mapVector(own, (amount, index) =>
        Math.min(at(total, index), Math.max(wholeAmount(amount), at(this.minimum(queue), index))),
      );
    }
    for (const [queue, share] of this.#divide(() => true)) queue.guaranteed = share;
  }

  minimum(queue: SimQueue): Vector {
    return this.#minimums.get(queue) ?? this.#none;
  }

  /** An amount as a policy sees it: its share of the cluster's memory, or under DRF its dominant share. */
  measure(amounts: Vector, ordering: string): number {
    return dominantShare(amounts, this.#context.partition.total, ordering === 'drf' ? this.#context.compared : 1);
  }

  /** To be called when a leaf gains its first app or loses its last. */
  invalidate(): void {
    this.#shares = undefined;
  }

  of(queue: SimQueue): Vector {
    this.#shares ??= this.#divide(isActive);
    return this.#shares.get(queue) ?? this.#none;
  }

  /** A leaf's apps split its share equally; under FIFO the oldest has it all. */
  ofApp(app: SimApp): Vector {
    const { leaf } = app;
    if (leaf.spec.ordering === 'fifo') return leaf.apps.values().next().value === app ? this.of(leaf) : this.#none;
    return mapVector(this.of(leaf), (amount, index) =>
      index === 0 || leaf.spec.ordering === 'drf' ? Math.floor(amount / leaf.apps.size) : 0,
    );
  }

  #divide(counts: (queue: SimQueue) => boolean): Map<SimQueue, Vector> {
    const shares = new Map<SimQueue, Vector>();
    const descend = (queue: SimQueue, share: Vector): void => {
      shares.set(queue, share);
      const children = queue.children.filter(counts);
      if (children.length === 0) return;
      const divided = share.map((amount, index) => {
        if (index > 0 && queue.spec.ordering !== 'drf') return [];
        return divideByWeight(
          amount,
          children.map((child) => ({
            weight: child.spec.fair?.weight ?? 1,
            min: at(this.minimum(child), index),
            max: at(child.maximum, index),
          })),
        );
      });
      for (const [place, child] of children.entries())
        descend(
          child,
          mapVector(share, (_, index) => Math.ceil((divided[index]?.[place] ?? 0) - 1e-4) || 0),
        );
    };
    descend(rootOf(this.#context.partition), this.#context.partition.total);
    return shares;
  }
}
