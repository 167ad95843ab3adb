/** A failed request. Its message names the cause and is fit to show. */
export class ApiError extends Error {
  /** The HTTP status, or 0 when the server did not answer. */
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.name = "ApiError";
    this.status = status;
  }
}

/** Reads an RFC 9457 problem document, or copes with whatever a proxy sent in its place. */
export function problemToError(status: number, body: unknown): ApiError {
  const problem: { detail?: unknown; title?: unknown } =
    typeof body === "object" && body ? body : {};
  const cause = [problem.detail, problem.title].find(
    (text): text is string => typeof text === "string" && text !== "",
  );
  return new ApiError(status, cause ?? `The server answered with HTTP ${status}.`);
}

export function hasStatus(error: unknown, status: number): boolean {
  return error instanceof ApiError && error.status === status;
}
