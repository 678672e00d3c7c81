"""Any situation in one line, for a bot's unit tests; and the line that builds a given view again."""

from array import array
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from arena.game.rules.cards import CODES, FACE_DOWN, Card, parse_card
from arena.game.rules.facts import GAMES, BankFacts
from arena.game.rules.hands import BUST, OUT, PLAYING, RESHUFFLED, SEVEN_AND_A_HALF, STOOD, WAITING, Ask, total_of
from arena.game.rules.options import Rules, make_rules
from arena.game.view import GAME_HANDLE, PLACE, ROUND, PackedViews, Seat, Setting, View, views

Cards = str | Iterable[Card | str]


def situation(
    cards: Cards = "",
    *,
    rivals: Sequence[Cards] = (),
    is_bank: bool = False,
    is_extra_play: bool = False,
    ask: Ask | None = None,
    round: int = 1,
    scores: Sequence[float] | None = None,
    bets: Sequence[int] | None = None,
    params: Mapping[str, Any] | None = None,
    rank_by: str = "score",
    seed: int | str = 0,
    rules: Rules | None = None,
    seat: int | None = None,
    dealer: int | None = None,
    **options: Any,
) -> View:
    """The view of a seat that holds `cards`, such as `situation("Jc 4s", game="points")`.

    Args:
        cards: Your cards, the face-down one first. With none, you are about to bet.
        rivals: The hands played before yours, in order, with `?` for a card that is face down: `["? 3c"]`.
            They sit from seat 0, you sit next, and the last seat deals.
        is_bank: Whether you are the bank, and so play last.
        is_extra_play: Whether this is an extra play of the points game.
        ask: `"play"`, `"bet"` or `"round_over"`. With `"round_over"`, `rivals` are all the other hands, face up,
            and you sit first unless you are the bank.
        round: This round, counted from 1.
        scores: Each seat's points or chips. By default, those with which a game starts.
        bets: Each seat's bet. By default, the minimum for each that has bet.
        params: What `view.params` gives.
        rank_by: `"score"` or `"wins"`.
        seed: The seed of `view.rng`.
        rules: Rules from `make_rules`. By default, the bank game's, with as many seats as the hands need.
        seat: Your seat, to move everyone round the table.
        dealer: The dealer's seat. `rivals` start after it.
        **options: Options of the rules, such as `game`, `seats` or `matta`.
    """
    _check_arguments(rivals, rules, rank_by)
    mine, others = _parse(cards), [_parse(hand) for hand in rivals]
    ask = ask or ("play" if mine else "bet")
    if rules is None:
        # A player of the bank game has the bank still to come.
        is_last = is_bank or ask == "round_over" or not GAMES.get(str(options.get("game")), BankFacts).has_bank
        rules = make_rules(**{"seats": max(2, len(others) + (1 if is_last else 2)), **options})
    elif options:
        rules = make_rules(**{**rules.options(), **options})
    has_bank = rules.facts.has_bank
    if not 1 <= round <= rules.rounds:
        raise ValueError(f"round must be from 1 to {rules.rounds}, not {round}.")
    position = rules.seats - 1 if is_bank else 0 if ask == "round_over" else len(others)
    _check_role(rules, ask, position, len(others), is_bank=is_bank, is_extra_play=is_extra_play)
    seat, order = _seating(rules, position, seat, dealer, is_fixed=is_bank or ask != "round_over")
    position, dealer = order.index(seat), order[-1]

    units = [int(score * rules.units) for score in _by_seat("scores", scores, rules.starting_score, rules)]
    if ask == "bet" and units[seat] < rules.min_bet:
        raise ValueError(f"With {units[seat]} chips I would sit out, and not be asked to bet.")
    short = {number for number in order[:-1] if has_bank and units[number] < rules.min_bet}
    given = dict(zip([number for number in order if number != seat], others, strict=False)) | {seat: mine}
    dealt = bytes([FACE_DOWN] if mine and not is_extra_play else [])
    hands = [given.get(number, b"" if number in short else dealt) for number in range(rules.seats)]
    _check_cards(rules, ask, hands, seat, is_void=len(short) == rules.seats - 1)
    if bets is None:
        bettors = [] if not has_bank else order[:position] if ask == "bet" else order[:-1]
        is_out = [number in short and not hand for number, hand in enumerate(hands)]
        bets = [rules.min_bet if number in bettors and not is_out[number] else 0 for number in range(rules.seats)]
    stakes = _by_seat("bets", bets, 0, rules)

    if ask == "round_over":
        from arena.game.packer import pack_showdown
        from arena.game.rollout import settle

        packed = pack_showdown(settle(rules, round, dealer, hands, units, stakes), seat)
    else:
        statuses = [
            OUT
            if number in short and not hand
            else _status(rules, ask, is_extra_play, order.index(number) - position, hand)
            for number, hand in enumerate(hands)
        ]
        packed = PackedViews(
            ask=ask,
            seat=seat,
            games=array(GAME_HANDLE, [0]).tobytes(),
            rounds=ROUND.pack(round, dealer, is_extra_play),
            totals=bytes([total_of(mine, rules)]),
            places=b"".join(map(PLACE.pack, stakes, units, statuses, map(len, hands), hands)),
        )
    return next(views(Setting(rules, rank_by, dict(params or {}), str(seed)), packed))


def situation_call(view: View) -> str:
    """The call of `situation` that builds this view again, but for extra plays and hands back in the stock."""
    rules, ask, seats = view.rules, view._packed.ask, view.seats
    order = [(view.dealer + 1 + position) % rules.seats for position in range(rules.seats)]
    rivals = [seat for seat in order if seat != view.seat] if ask == "round_over" else order[: order.index(view.seat)]
    scores = [seat.score - (seat.gain or 0) for seat in seats]  # Before the showdown.
    usual = make_rules(rules.game, seats=rules.seats).options() | {"game": "bank", "seats": 2}
    given = {
        "rivals": ["" if view._place(seat)[2] == RESHUFFLED else _hand(seats[seat]) for seat in rivals],
        "is_bank": view.is_bank,
        "is_extra_play": view.is_extra_play,
        "ask": ask != "play" and ask,
        "round": view.round > 1 and view.round,
        "scores": any(score != rules.starting_score for score in scores) and scores,
        "bets": rules.facts.has_bank and [seat.bet for seat in seats],
        "params": dict(view.params),
        "rank_by": view.rank_by != "score" and view.rank_by,
    }
    keywords = {name: value for name, value in given.items() if value}
    if view.dealer != rules.seats - 1 or ask == "round_over":
        keywords |= {"seat": view.seat, "dealer": view.dealer}
    keywords |= {name: value for name, value in rules.options().items() if value != usual[name]}
    arguments = [repr(_hand(seats[view.seat])), *(f"{name}={value!r}" for name, value in keywords.items())]
    return f"arena.situation({', '.join(arguments)})"


def with_cards(view: View, hands: Mapping[int, bytes]) -> View:
    """A situation again, with other cards in these seats. It checks nothing, and every seat keeps its status."""
    packed, places = view._packed, bytearray(view._packed.places)
    for seat, hand in hands.items():
        PLACE.pack_into(places, seat * PLACE.size, *view._place(seat)[:3], len(hand), hand)
    total = bytes([total_of(hands[packed.seat], view.rules)])
    changed = PackedViews(packed.ask, packed.seat, packed.games, packed.rounds, total, bytes(places))
    return next(views(view._setting, changed))


def pack_situations(situations: Sequence[View]) -> PackedViews:
    """Views of one seat and kind of decision as one batch, each in a game of its own."""
    return PackedViews.joined([view._packed.part(view._row, view._row + 1) for view in situations])


def _seating(
    rules: Rules, position: int, seat: int | None, dealer: int | None, is_fixed: bool
) -> tuple[int, list[int]]:
    """My seat, and all the seats in playing order. `position` is how many play before me, if nothing says otherwise."""
    for name, number in (("seat", seat), ("dealer", dealer)):
        if number is not None and number not in range(rules.seats):
            raise ValueError(f"{name} must be from 0 to {rules.seats - 1}, not {number!r}.")
    if dealer is None:
        dealer = (-1 if seat is None else seat - position - 1) % rules.seats
    order = [*range(dealer + 1, rules.seats), *range(dealer + 1)]
    if seat is not None and seat != order[position] and (is_fixed or (rules.facts.has_bank and seat == dealer)):
        raise ValueError(f"With that dealer, role and rivals, I sit in seat {order[position]}, and not in {seat}.")
    return order[position] if seat is None else seat, order


def _parse(cards: Cards) -> bytes:
    codes = cards.replace(",", " ").split() if isinstance(cards, str) else cards
    return bytes(FACE_DOWN if code == "?" else parse_card(code) for code in codes)


def _by_seat(name: str, values: Sequence[Any] | None, default: int, rules: Rules) -> Sequence[Any]:
    if values is not None and len(values) != rules.seats:
        raise ValueError(f"{name} needs a number for each of the {rules.seats} seats, and has {len(values)}.")
    return [default] * rules.seats if values is None else values


def _check_arguments(rivals: object, rules: object, rank_by: str) -> None:
    if isinstance(rivals, str) and rivals:
        raise ValueError(f"rivals is a list of hands: [{rivals!r}].")
    if not isinstance(rules, Rules | None):
        raise ValueError(f"rules must come from make_rules, and {rules!r} does not. For another game, use game=.")
    if rank_by not in ("score", "wins"):
        raise ValueError(f"rank_by must be 'score' or 'wins', not {rank_by!r}.")


def _check_role(rules: Rules, ask: Ask, seat: int, rivals: int, *, is_bank: bool, is_extra_play: bool) -> None:
    has_bank = rules.facts.has_bank
    if ask not in ("play", "bet", "round_over"):
        raise ValueError(f"ask must be 'play', 'bet' or 'round_over', not {ask!r}.")
    if not has_bank and (is_bank or ask == "bet"):
        raise ValueError("The points game has no bank and no bets. Give me some cards, or use game='bank'.")
    if has_bank and is_extra_play:
        raise ValueError("Only the points game has extra plays. Add game='points'.")
    if is_bank and ask == "bet":
        raise ValueError("The bank does not bet. Give it some cards.")
    if rivals >= rules.seats or (has_bank and not is_bank and seat == rules.seats - 1):
        raise ValueError(f"{rivals} rivals before me do not fit a table of {rules.seats} seats.")


def _check_cards(rules: Rules, ask: Ask, hands: list[bytes], seat: int, is_void: bool) -> None:
    cards = b"".join(hands)
    for card in set(cards) - {FACE_DOWN}:
        if cards.count(card) > 1:
            raise ValueError(f"{CODES[card]} is on the table twice.")
    if FACE_DOWN in hands[seat] or any(FACE_DOWN in hand[1:] for hand in hands):
        raise ValueError("Only a rival's first card can be face down.")
    if ask == "round_over" and (FACE_DOWN in cards or (not cards and not is_void)):
        raise ValueError("Every card is shown when a round is over: give all the hands, without '?'.")
    for hand in hands:
        if total_of(hand[:-1].replace(bytes([FACE_DOWN]), b""), rules) > SEVEN_AND_A_HALF:
            raise ValueError(f"The hand that ends in {CODES[hand[-1]]} was bust before that card.")


def _status(rules: Rules, ask: Ask, is_extra_play: bool, places_after_me: int, hand: bytes) -> int:
    if ask == "bet":
        return WAITING
    if places_after_me == 0:
        return PLAYING
    if is_extra_play or not hand:
        return OUT
    if places_after_me > 0:
        return WAITING
    return BUST if FACE_DOWN not in hand and total_of(hand, rules) > SEVEN_AND_A_HALF else STOOD


def _hand(seat: Seat) -> str:
    return " ".join(["?"] * seat.hidden + [*map(str, seat.cards)])
