import { infiniteQueryOptions, type QueryKey } from "@tanstack/react-query";

interface Page<T> {
  items: T[];
  next: string | null;
}

/** Options for `useInfiniteQuery` over a paged list. Its data is the items loaded so far. */
export function pagedQuery<T>(
  queryKey: QueryKey,
  fetchPage: (cursor: string | undefined) => Promise<Page<T>>,
) {
  return infiniteQueryOptions({
    queryKey,
    queryFn: ({ pageParam }) => fetchPage(pageParam),
    initialPageParam: undefined as string | undefined,
    getNextPageParam: (page) => page.next ?? undefined,
    select: ({ pages }) => pages.flatMap((page) => page.items),
  });
}
