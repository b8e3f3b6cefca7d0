from hypothesis import given
from hypothesis import strategies as st

from vedette.qr.judging.knowledge import Popularity
from vedette.qr.judging.popularity import PopularityTable, pack_popularity

listed = st.sampled_from([rank for rank in Popularity if rank])


@given(st.dictionaries(st.text(max_size=20), listed), st.text(max_size=20))
def test_the_table_gives_back_what_was_packed(ranks, other):
    table = PopularityTable(pack_popularity(ranks))
    assert {domain: table(domain) for domain in ranks} == ranks
    assert table(other) == ranks.get(other, Popularity.UNLISTED)


def test_full_buckets_neither_lose_nor_invent_domains():
    table = PopularityTable(
        pack_popularity({f"{n}.example": Popularity.TOP for n in range(200_000)})
    )
    assert all(table(f"{n}.example") is Popularity.TOP for n in range(0, 200_000, 7))
    assert not any(table(f"{n}.test") for n in range(20_000))
