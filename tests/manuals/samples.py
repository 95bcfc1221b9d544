"""A small pump manual in each format, and a writer of plain PDFs."""

ENGLISH = """\
# P-101 pump manual

## Contents

- [Greasing the bearings](#greasing-the-bearings)
- [Replacing the seal](#replacing-the-seal)

## Ratings

| Item | Value |
|---|---|
| Rated flow | 120 m³/h |
| Flange bolt torque | 85 Nm |

## Greasing the bearings

Lubricate both bearings every 2,000 hours with 15 g of lithium grease.

## Replacing the seal

1. Close the suction valve.
2. Drain the casing.
3. Slide the mechanical seal off the shaft.

## Alarms

Alarm E-102 means that the discharge pressure is low. Check the strainer, then clear it:

```
pumpctl reset --alarm E102

pumpctl  start   # *not* <b>bold</b>
```
"""

IN_OTHER_WORDS = "how frequently must the pump's rolling elements be oiled?"

KOREAN = """\
압축기 운전 설명서
==================

1.1 필터 교체 주기

흡입 필터는 500시간마다 교체합니다. 분진이 많은 곳에서는 더 자주 교체하십시오.

1.2 윤활유보충

유면계의 눈금이 절반 아래로 내려가면 윤활유를 보충합니다.

1.3 정렬

축을 손으로 돌려 걸림이 없는지 봅니다.
"""


def pdf(*pages):
    """Each page is a list of (font, size, y, text), with the font "Helvetica" or "Courier"."""
    fonts = "".join(
        f"/{name} << /Type /Font /Subtype /Type1 /BaseFont /{name} >>"
        for name in ("Helvetica", "Courier")
    )
    kids = " ".join(f"{3 + 2 * number} 0 R" for number in range(len(pages)))
    objects = ["<< /Type /Catalog /Pages 2 0 R >>"]
    objects.append(f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} >>")
    for lines in pages:
        picture = "100 0 0 100 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI"
        drawn = "\n".join(
            f"BT /{f} {size} Tf 72 {y} Td ({text}) Tj ET" for f, size, y, text in lines
        )
        objects.append(
            f"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Contents {len(objects) + 2} 0 R"
            f" /Resources << /Font << {fonts} >> >> >>"
        )
        objects.append(
            f"<< /Length {len(drawn or picture)} >>\nstream\n{drawn or picture}\nendstream"
        )
    body = "".join(f"{number} 0 obj\n{one}\nendobj\n" for number, one in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer << /Root 1 0 R >>\n%%EOF".encode()
