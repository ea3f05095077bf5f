"""A sentence with a name from the source changed to one that the source does not have."""

import re
from collections.abc import Iterator
from random import Random


def _names(text: str) -> tuple[str, ...]:
    return tuple(name.replace("_", " ") for name in text.split())


MONTHS = _names(
    "January February March April May June July August September October November December"
)
_ALIKE = (
    MONTHS,
    _names("Monday Tuesday Wednesday Thursday Friday Saturday Sunday"),
    _names("France Germany Italy Spain Japan China India Brazil Canada Mexico Russia Egypt"),
    _names("French German Italian Spanish Japanese Chinese Russian English Greek Dutch British"),
    _names("London Paris Berlin Rome Tokyo Beijing Chicago Boston Sydney Toronto Los_Angeles"),
    _names("California Texas Florida Ohio Virginia Oregon Alaska Arizona New_York New_Jersey"),
    _names("Europe Asia Africa North_America South_America"),
    _names("中国 美国 英国 法国 德国 日本 韩国 印度 俄罗斯 加拿大 巴西 意大利 西班牙 澳大利亚"),
    _names("北京 上海 广州 深圳 天津 重庆 杭州 南京 武汉 成都 西安 苏州 长沙 青岛 厦门"),
    _names("广东 江苏 浙江 山东 河南 河北 四川 湖北 湖南 福建 安徽 云南 陕西 山西 江西 贵州"),
    _names("伦敦 巴黎 纽约 东京 柏林 悉尼 莫斯科 洛杉矶"),
    _names("亚洲 欧洲 非洲 南美洲 北美洲"),
    _names("华为 腾讯 阿里巴巴 京东 微软 谷歌 三星 特斯拉 比亚迪 索尼"),
    _names("唐代 宋代 元代 明代 清代 汉代"),
    _names("唐朝 宋朝 元朝 明朝 清朝 汉朝"),
    _names("周一 周二 周三 周四 周五 周六 周日"),
)
_SORT_OF = {name: sort for sort in _ALIKE for name in sort}
_LISTED = re.compile(rf"(?<![A-Za-z])(?:{'|'.join(_SORT_OF)})(?![A-Za-z])")
# Where the sort of a name is not known, these pass for a person, a place, a firm or a product.
_ANY_NAME = _names("Marlow Halden Corvin Denholm Tarvin Renwick")
_ANY_TITLE = _names("远山纪事 长河新编 北窗札记 青石年鉴")
_CAPITALISED = re.compile(
    r"(?:(?<=[a-z,] )|(?<=[\u4e00-\u9fff]))[A-Z][A-Za-z]{2,}(?![A-Za-z\d_/-]|\.\w)"
)
_TITLE = re.compile(r"(?<=《)[^《》]+(?=》)")


def with_other_name(sentence: str, source: str, known: str, rng: Random) -> Iterator[str]:
    """A name of a known sort is changed first, for another of that sort."""
    lowered = known.casefold()
    for pattern, spare in ((_LISTED, ()), (_TITLE, _ANY_TITLE), (_CAPITALISED, _ANY_NAME)):
        for found in pattern.finditer(sentence):
            name, before, after = found[0], sentence[: found.start()], sentence[found.end() :]
            # A word that also stands in lower case is no name.
            is_common = name.isascii() and re.search(rf"\b{re.escape(name.lower())}\b", known)
            if name not in source or (pattern is not _TITLE and is_common):
                continue
            others = [each for each in spare or _SORT_OF[name] if each.casefold() not in lowered]
            in_heading = pattern is _CAPITALISED and before.count("**") % 2
            if others and not in_heading and not re.search(r"\b[Aa]n $", before):
                yield before + rng.choice(others) + after
