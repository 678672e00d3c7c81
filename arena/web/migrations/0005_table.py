"""Games at the table, and guests."""

import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = (("web", "0004_cups"),)

    operations = (
        migrations.AddField(
            model_name="contest",
            name="class_at_table",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="contest",
            name="guest_code",
            field=models.CharField(blank=True, max_length=16),
        ),
        migrations.CreateModel(
            name="TableGame",
            fields=[
                ("key", models.CharField(max_length=20, primary_key=True, serialize=False)),
                ("guest", models.CharField(blank=True, db_index=True, max_length=32)),
                ("rules", models.JSONField()),
                ("rank_by", models.CharField(max_length=8)),
                ("seed", models.TextField()),
                ("answers", models.JSONField(default=list)),
                ("saved", models.PositiveIntegerField(default=0)),
                ("round", models.PositiveIntegerField(default=1)),
                ("is_over", models.BooleanField(default=False)),
                ("played", models.DateTimeField(db_index=True, default=django.utils.timezone.now)),
                (
                    "account",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "assignment",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="web.assignment"
                    ),
                ),
            ],
            options={
                "ordering": ("-played",),
            },
        ),
        migrations.CreateModel(
            name="TableRival",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("seat", models.PositiveIntegerField()),
                ("house", models.TextField(blank=True)),
                (
                    "game",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="rivals", to="web.tablegame"
                    ),
                ),
                (
                    "version",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="web.version"
                    ),
                ),
            ],
            options={
                "ordering": ("seat",),
            },
        ),
    )
