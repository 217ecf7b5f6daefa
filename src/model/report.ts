import type { Figure } from './resources.js';
import type { SchedulerKind } from './snapshot.js';

/** A queue's figures cover its descendants. */
export interface QueueReport {
  path: string;
  parent: string | null;
  jobs: { submitted: number; finished: number; unfinished: number; refused: number };
  /** From submission to the grant of the master. */
  waitSeconds: { median: Figure; p95: Figure };
  /** From submission to the end, of the jobs that finished. */
  jobSeconds: { median: Figure; p95: Figure };
  /** Its mean share of the cluster's memory, from 0 to 1. */
  utilisation: Figure;
  preempted: { containers: number; memoryMBSeconds: number };
  atEnd: { allocatedMB: number; pendingMB: number };
}

/** What a simulation that ran to its end came to. */
export interface Report {
  /** The configuration folder. */
  name: string;
  scheduler: SchedulerKind;
  simulatedSeconds: number;
  queues: QueueReport[];
}
