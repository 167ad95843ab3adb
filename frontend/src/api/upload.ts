import { currentCsrfToken } from "./client";
import { ApiError, problemToError } from "./errors";

/** Through XMLHttpRequest, because fetch does not report an upload's progress. */
export function postWithProgress<T>(
  url: string,
  body: Blob | FormData,
  onProgress: (fraction: number) => void,
): Promise<T> {
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    request.open("POST", url);
    request.responseType = "json";
    request.setRequestHeader("X-CSRF-Token", currentCsrfToken() ?? "");
    // The bytes go as they are, so the server sees the file's real encoding.
    if (body instanceof Blob) request.setRequestHeader("Content-Type", "application/octet-stream");
    request.upload.onprogress = ({ loaded, total }) => onProgress(total ? loaded / total : 0);
    request.onload = () =>
      request.status < 300
        ? resolve(request.response as T)
        : reject(problemToError(request.status, request.response));
    request.onerror = () =>
      reject(
        new ApiError(0, "The upload broke off. It may be too large, or a file may have changed."),
      );
    onProgress(0);
    request.send(body);
  });
}
