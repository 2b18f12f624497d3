"""The journal as a body of text to rank: by its threads, or by its single passages.

Both rest on one look at which passages hold the query's terms, and which are near it in meaning.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

from somtum.core.records.journal import SPEAKERS, JournalTurn, Passage, Thread
from somtum.recall.nearness import Closeness, Nearness
from somtum.recall.query import Query
from somtum.recall.ranking import Hit, saturation
from somtum.store.database import Store
from somtum.store.index import keywords
from somtum.store.index.keywords import Holder
from somtum.store.journal import passages, threads
from somtum.store.journal.passages import PassageFilter

# Only the rarest terms find candidates. The others are then looked up within the best threads.
_POSTINGS = 2_000
# A whole conclusion has rarer words than a prompt, so fewer passages need a look.
_POSTINGS_OF_A_SEQUEL = 1_000
_FEWEST_THREADS, _SPARE_BATCHES = 10, 5
_NEAREST, _MEASURED_IN_A_THREAD = 30, 5
# A question's words are often spread over a turn and its thread, while one passage answers.
_PASSAGE_SHARE, _TURN_SHARE, _THREAD_SHARE = 0.35, 0.15, 0.5
_OWN_SHARE, _TURN_CONTEXT, _THREAD_CONTEXT = 0.25, 0.45, 0.3
_USUAL_PASSAGES, _HIGHEST_SATURATION = 40, 2.2
# Letters are looked for in the latest passages only, since reading all would take seconds.
_ROWS_SCANNED, _MOST_FOUND = 100_000, 2_000
# A user's turns of phrase and pasted addresses are rare among passages, but recur in many threads.
_FEW_THREADS, _FEW_SHARE = 20, 0.12
_NEAREST_FEW, _WITH_NEIGHBOURS = 3, 6


def _talk_and_commits(numbers: Sequence[int], limit: int) -> list[int]:
    """Threads and commits each have their own places, or the many commits would take all."""
    talk = [number for number in numbers if number >= 0]
    return talk[:limit] + [number for number in numbers if number < 0][:limit]


class _Weights(dict[int, float]):
    """The weight of each set of the query's terms, which has one bit for each term."""

    def __init__(self, query: Query) -> None:
        self._query = query
        self.bits = {term: 1 << at for at, term in enumerate(query.weights)}

    def terms(self, held: int) -> list[str]:
        return [term for term, bit in self.bits.items() if held & bit]

    def __missing__(self, held: int) -> float:
        weight = self[held] = self._query.weight_of(self.terms(held))
        return weight


class _Evidence:
    """For each passage: its terms, turn, thread and place. And the same terms by turn and by thread."""

    def __init__(
        self, store: Store, query: Query, wanted: PassageFilter, after: int | None = None
    ) -> None:
        self._store, self._query, self._wanted = store, query, wanted
        self._after = -1 if after is None else after
        self.weights = _Weights(query)
        self.held: dict[int, int] = {}
        self.by_turn: dict[int, int] = {}
        self.by_thread: dict[int, int] = {}
        self.rows: dict[int, Holder] = {}
        self.docs_of: dict[int, list[int]] = {}
        self.near: dict[int, Closeness] = {}
        postings = _POSTINGS if after is None else _POSTINGS_OF_A_SEQUEL
        budget = query.passages * 99 if wanted.narrows else postings
        rare, self._common = query.split_by_cost(query.in_passages, budget)
        self._add(keywords.holders(store, self._bits(rare), wanted, self._after))
        self._specific = self._bits(filter(query.is_specific, rare))

    def telling(self, of_commits: bool) -> set[str]:
        """The terms that name a subject, since few threads hold them, or few commits."""
        query = self._query
        usual = query.commit_passages / 2 if of_commits else query.talk_passages / _USUAL_PASSAGES
        held = Counter(
            bits for number, bits in self.by_thread.items() if (number < 0) == of_commits
        )
        most = max(_FEW_THREADS, _FEW_SHARE * usual)
        return {
            term
            for term, bit in self._specific.items()
            if sum(times for each, times in held.items() if each & bit) <= most
        }

    def _bits(self, terms: Iterable[str]) -> dict[str, int]:
        return {term: self.weights.bits[term] for term in terms}

    def _add(self, rows: Iterable[Holder]) -> None:
        held, by_turn, by_thread = self.held, self.by_turn, self.by_thread
        for row in rows:
            doc, bits, turn, thread = row[:4]
            if doc not in held:
                self.docs_of.setdefault(thread, []).append(doc)
            self.rows[doc], held[doc] = row, held.get(doc, 0) | bits
            by_turn[turn] = by_turn.get(turn, 0) | bits
            by_thread[thread] = by_thread.get(thread, 0) | bits

    def with_places(self, docs: Iterable[int]) -> list[int]:
        """Those of the rows that exist, which are known from now on."""
        wanted = list(dict.fromkeys(docs))
        self._add(keywords.places(self._store, [doc for doc in wanted if doc not in self.rows]))
        return [doc for doc in wanted if doc in self.rows]

    def add_meaning(self, meaning: Nearness | None, limit: int, also: Sequence[int]) -> None:
        if meaning:
            store, wanted = self._store, self._wanted
            among = passages.docs(store, wanted) if wanted.narrows else None
            self.near = meaning.nearest(store, "passages", self._query.text, limit, among, also)
            self.with_places(self.near)

    def add_common_terms(self, numbers: Sequence[int]) -> None:
        if self._common and numbers:
            spans = threads.spans(self._store, numbers)
            bits = self._bits(self._common)
            self._add(keywords.holders(self._store, bits, self._wanted, self._after, spans))

    def said_in(self, number: int, turns: Mapping[int, JournalTurn]) -> list[int]:
        """A thread's passages in those turns. A compaction's summary repeats every subject."""
        rows = (self.rows[doc] for doc in self.docs_of.get(number, ()))
        return [
            doc
            for doc, _, key, _, place, kind in rows
            if key in turns and kind != "summary" and place not in turns[key].facts.muted
        ]

    def in_context(self, doc: int) -> float:
        weights, (_, _, turn, thread, _, _) = self.weights, self.rows[doc]
        return (
            _OWN_SHARE * weights[self.held[doc]]
            + _TURN_CONTEXT * weights[self.by_turn[turn]]
            + _THREAD_CONTEXT * weights[self.by_thread[thread]]
        )

    def by_words(self, numbers: Iterable[int]) -> list[int]:
        """The passages of those threads."""
        docs = (doc for number in numbers for doc in self.docs_of.get(number, ()))
        return sorted(docs, key=lambda doc: (self.in_context(doc), doc), reverse=True)

    def likeliest(self, limit: int) -> list[int]:
        """The threads that hold most of the query, and as many commits. No passage holds more than its thread."""
        weights, held = self.weights, self.by_thread
        numbers = sorted(held, key=lambda number: (weights[held[number]], number), reverse=True)
        return _talk_and_commits(numbers, limit)

    def by_meaning(self) -> list[int]:
        docs = self.near.keys() & self.rows.keys()
        return sorted(docs, key=lambda doc: self.near[doc][1], reverse=True)

    def in_threads(self, docs: Iterable[int]) -> dict[int, list[int]]:
        """By thread, keeping their order."""
        grouped: dict[int, list[int]] = {}
        for doc in docs:
            grouped.setdefault(self.rows[doc][3], []).append(doc)
        return grouped


class Threads:
    """`also` are ranked however little they match. The turns that `skips` picks are no evidence.

    With `after`, the query is a conclusion of that time, and only later turns are looked at.
    """

    meaning_share = 0.4

    def __init__(
        self,
        store: Store,
        wanted: PassageFilter | None = None,
        also: Sequence[int] = (),
        skips: Callable[[JournalTurn], bool] = lambda _turn: False,
        with_commits: bool = True,
        after: int | None = None,
    ) -> None:
        self._with_commits, self._after = with_commits, after
        self.store, self.wanted = store, wanted or PassageFilter()
        self._also, self._skips = also, skips

    def _first(self, numbers: Sequence[int], limit: int) -> dict[int, Thread]:
        talk = self._kept([number for number in numbers if number >= 0], limit)
        made = [number for number in numbers if number < 0 and self._with_commits]
        return talk | self._kept(made, limit)

    def _kept(self, numbers: Sequence[int], limit: int) -> dict[int, Thread]:
        """The first that are neither forgotten nor skipped."""
        kept: dict[int, Thread] = {}
        for start in range(0, min(len(numbers), _SPARE_BATCHES * limit), limit):
            batch = numbers[start : start + limit]
            found = threads.by_number(self.store, batch)
            kept |= {
                number: found[number]
                for number in batch
                if number in found and not all(map(self._skips, found[number].turns))
            }
            if 2 * len(kept) >= limit:
                break
        return kept

    def _hit(
        self, query: Query, evidence: _Evidence, thread: Thread, number: int, telling: set[str]
    ) -> Hit[Thread]:
        turns = {turn.key: turn for turn in thread.turns if not self._skips(turn)}
        weights, counted = evidence.weights, evidence.said_in(number, turns)
        by_turn, held, reported = dict.fromkeys(turns, 0), [], [0]
        for doc in counted:
            _, _, key, _, _, kind = evidence.rows[doc]
            if kind == "report":
                reported.append(evidence.held[doc])
            else:
                held.append(evidence.held[doc])
                by_turn[key] |= evidence.held[doc]
        # A subagent surveys much that the work was not about, so only its best passage counts.
        held.append(max(reported, key=weights.__getitem__))
        times = {term: sum(bool(each & bit) for each in held) for term, bit in weights.bits.items()}
        terms = list(filter(times.get, times))
        length = sum(turn.places for turn in thread.turns) / _USUAL_PASSAGES
        spread = sum(query.weights[term] * saturation(times[term], length) for term in terms)
        hit = Hit(
            item=thread,
            bm25=_PASSAGE_SHARE * max(map(weights.__getitem__, held))
            + _TURN_SHARE * max(map(weights.__getitem__, by_turn.values()))
            + _THREAD_SHARE * spread / _HIGHEST_SATURATION,
            covered=max(map(weights.__getitem__, by_turn.values())),
            matched=query.words_of(terms),
            telling=[term for term in terms if term in telling],
        )
        if near := {doc: evidence.near[doc] for doc in counted if doc in evidence.near}:
            best = sorted(near.values(), key=lambda each: each[1], reverse=True)[:_NEAREST_FEW]
            mean = sum(centred for _, centred, _ in best) / len(best)
            hit.measured((max(best)[0], (best[0][1] + mean) / 2, best[0][2]))
            hit.nearness = {doc: centred for doc, (_, centred, _) in near.items()}
            answers = (doc for doc in near if SPEAKERS[evidence.rows[doc][5]] != "user")
            hit.answer_cosine = max(map(hit.nearness.__getitem__, answers), default=best[0][1])
        return hit

    def hits(self, query: Query, limit: int, meaning: Nearness | None) -> list[Hit[Thread]]:
        evidence = _Evidence(self.store, query, self.wanted, self._after)
        limit = max(limit, _FEWEST_THREADS)
        telling = [evidence.telling(of_commits) for of_commits in (False, True)]
        likeliest = evidence.by_words(evidence.likeliest(_SPARE_BATCHES * limit))
        found = self._first(self._also, limit) | self._first(
            list(evidence.in_threads(likeliest)), limit
        )
        evidence.add_common_terms(list(found))
        if meaning:
            best = [
                doc for each in found for doc in evidence.by_words([each])[:_MEASURED_IN_A_THREAD]
            ]
            evidence.add_meaning(
                meaning, _NEAREST + _NEAREST * bool(query.commit_passages) // 2, best
            )
            nearest = _talk_and_commits(
                list(evidence.in_threads(evidence.by_meaning())), limit // 2
            )
            more = self._first([number for number in nearest if number not in found], limit)
            evidence.add_common_terms(list(more))
            found |= more
        return [
            self._hit(query, evidence, each, number, telling[number < 0])
            for number, each in found.items()
        ]

    def _of(self, passage: Passage) -> list[Thread]:
        return list(filter(None, [threads.of_turn(self.store, passage.turn)]))

    def named(self, text: str) -> list[Thread]:
        return [
            thread
            for each in Passages(self.store, self.wanted).named(text)
            for thread in self._of(each)
        ]

    def holding(self, letters: str) -> Iterator[tuple[Thread, str]]:
        seen = set()
        for passage, text in Passages(self.store, self.wanted).holding(letters):
            if passage.turn.thread not in seen:
                seen.add(passage.turn.thread)
                yield from ((thread, text) for thread in self._of(passage))


class Passages:
    meaning_share = 0.48

    def __init__(self, store: Store, wanted: PassageFilter | None = None) -> None:
        self.store, self.wanted = store, wanted or PassageFilter()

    def hits(self, query: Query, limit: int, meaning: Nearness | None) -> list[Hit[Passage]]:
        limit = max(limit, _NEAREST)
        evidence = _Evidence(self.store, query, self.wanted)
        numbers = evidence.likeliest(_SPARE_BATCHES * limit)
        evidence.add_common_terms(
            list(evidence.in_threads(evidence.by_words(numbers)))[:_FEWEST_THREADS]
        )
        best = evidence.by_words(numbers)
        # An answer tends to follow the words of its question.
        beside = [doc + step for doc in best[:_WITH_NEIGHBOURS] for step in (-1, 1)]
        docs = evidence.with_places([*best[: 2 * limit], *beside])
        evidence.add_meaning(meaning, limit, docs)
        return [
            Hit(
                item=passage,
                bm25=evidence.in_context(doc),
                covered=evidence.weights[evidence.held[doc]],
                matched=query.words_of(evidence.weights.terms(evidence.held[doc])),
            ).measured(evidence.near.get(doc))
            for doc, passage in passages.by_doc(
                self.store, list({*docs, *evidence.near}), self.wanted
            ).items()
            if doc in evidence.rows
        ]

    def named(self, text: str) -> list[Passage]:
        from somtum.recall import by_id

        docs = by_id.passages_named(self.store, text)
        return list(passages.by_doc(self.store, docs, self.wanted).values())

    def holding(self, letters: str) -> Iterator[tuple[Passage, str]]:
        found = passages.latest(
            self.store, self.wanted.containing(letters), _ROWS_SCANNED, _MOST_FOUND
        )
        return ((each, each.text) for each in found)
