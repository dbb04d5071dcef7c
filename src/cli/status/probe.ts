import { Failure } from "../../model/failure";
import { unknown, type Finding } from "../../model/status/findings";

/** One dead cluster or cloud must not hide the rest. */
export async function probe(ask: () => Promise<Finding[]>, onFailure = unknown): Promise<Finding[]> {
  try {
    return await ask();
  } catch (error) {
    if (error instanceof Failure) return [onFailure(error.message)];
    throw error;
  }
}
