import asyncio

from dicecup_server.analysis.core_budget import CoreBudget


async def test_the_analysis_waits_for_a_core_and_then_goes_before_any_pair():
    budget, order = CoreBudget(lambda: None), []
    budget.limit(2, {})

    async def analyse():
        async with budget.next_free_core():
            order.append(("analysis", budget.fits(1), budget.fits(2)))

    with budget.holding(2):
        waiting = asyncio.create_task(analyse())
        await asyncio.sleep(0.01)
    order.append(("freed", budget.fits(1)))
    await waiting
    assert order == [("freed", False), ("analysis", True, False)]
