import pytest

from collect_all.report.reposts import fold_reposts, same_story

PLANT = "星河锂业宣布，位于云岭的盐湖提锂项目今日正式投产，设计年产能3万吨。"
BUYBACK = "{}公告，公司拟以自有资金回购股份，用于员工持股计划或股权激励，回购期限为董事会审议通过之日起十二个月内。"
RESULTS = "青岚电池{}，实现营业收入48.77亿元，同比增长42.92%；归属于上市公司股东的净利润9.1亿元，同比增长53.51%。{}"

SAME = {
    "one title": (("星河锂业投产", PLANT), ("星河锂业投产", "盐湖项目的首批产品已经装车发运，客户为国内正极厂。")),
    "one text inside another": (("星河锂业盐湖项目投产", PLANT), ("云岭再添产能", PLANT + "二期将于明年开工。")),
    "results in other words": (
        (
            "青岚电池：上半年净利润增长54% 高端产能紧缺",
            RESULTS.format(
                "发布半年度报告",
                "储能领域延续快速扩张态势，新兴领域需求兴起，行业高端产能持续紧缺，公司计划不派发现金红利。",
            ),
        ),
        (
            "青岚电池：半年盈利9.1亿元",
            RESULTS.format(
                "今日披露半年报",
                "报告期内正极材料销售数量较上年同期增加，同时主材涨价带动产品售价提升，海外工厂也已开始供货。",
            ),
        ),
    ),
}
DIFFERENT = {
    "one template, two companies": tuple(
        (f"{name}：拟回购公司股份用于员工持股计划", BUYBACK.format(name)) for name in ("星河锂业", "星河锂电")
    ),
    "one template, no colon": tuple(
        (f"{name}拟回购公司股份", BUYBACK.format(name)) for name in ("青岚电池", "北辰光能")
    ),
    "other figures in the title": (
        ("星河锂业：签订5亿元碳酸锂长期供货合同", None),
        ("星河锂业：签订8亿元碳酸锂长期供货合同", None),
    ),
    "other figures in the text": tuple(
        ("云岭碳酸锂报价更新", f"云岭电池级碳酸锂最新报价为{price}元/吨。") for price in (151000, 153500)
    ),
    "opposite moves": (("云岭电池级碳酸锂价格较昨日上涨500元", None), ("云岭电池级碳酸锂价格较昨日下跌500元", None)),
    "English that shares only letters": (
        ("Northwind opens a plant", "Northwind said on Wednesday that its refinery in the north has started to ship."),
        ("Northwind names a chief", "Northwind has hired the former head of a rival, who starts there in the autumn."),
    ),
}


@pytest.mark.parametrize("case", SAME)
def test_reposts_are_one_story(case, item):
    one, other = (item(*version) for version in SAME[case])
    assert same_story(one, other) and same_story(other, one)


@pytest.mark.parametrize("case", DIFFERENT)
def test_lookalikes_stay_apart(case, item):
    one, other = (item(*version) for version in DIFFERENT[case])
    assert not same_story(one, other) and not same_story(other, one)


def test_the_fullest_titled_version_leads_its_group(item):
    short, full = item("星河锂业投产", PLANT), item("星河锂业投产", PLANT + "二期明年开工。")
    untitled = item(None, PLANT + "二期明年开工，三期仍在论证之中。")
    assert fold_reposts([untitled, short, full]) == [[full, short, untitled]]


@pytest.mark.parametrize(("second", "groups"), [("星河锂业签订5亿元的订单", 1), ("星河锂业签订8亿元的订单", 2)])
def test_a_shared_flash_joins_two_groups_only_if_they_agree(second, groups, item):
    flash = item("星河锂业签单")
    items = [item("星河锂业签订5亿元合同"), item(second), flash]
    assert len(fold_reposts(items, lambda one, other: flash in (one, other))) == groups
